"""Each variant is stored as it is made, so a retry repeats only those that failed."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from random import Random
from typing import NamedTuple

import numpy as np
from django.db import transaction

from cases.extraction.backends import backend_for
from cases.variants.models import GENERIC_LAYOUT, OWN_LAYOUT, Generator, VariantSet
from cases.variants.selectors import Parent, parent_of
from cases.variants.services import variants_queue
from graphs.proposals.adding import proposals_add
from graphs.proposals.models import Flag, Kind, Proposal
from graphs.proposals.snapshots import VariantContent
from graphs.terminals.models import PortCase, Terminal
from ml.llm.backend import Backend, Unavailable
from ml.port.layouts.graph import build_graph
from ml.port.layouts.layout import KINDS, Layout
from ml.port.layouts.synthetic import synthetic_terminal
from ml.port.simulator.links import Terrain, terrain_of
from ml.timeline.generating import PROMPT_VERSION, Stage
from ml.timeline.variants import Cell, variant_problems, varied
from portal.jobs.models import Job, JobStatus
from portal.jobs.queues import Queue
from portal.jobs.runner import JobRun
from portal.notices import InputError, Notice

GENERIC_NODES = 120
GENERIC_SEED = 3 * 10**9  # a multiple of three, as are those of the layouts that the STGNN trains on


class Site(NamedTuple):
    terminal_id: int | None
    layout: Layout
    terrain: Terrain


def generate(run: JobRun, set_id: int, first: int) -> None:
    variants = VariantSet.objects.select_related("parent", "document").get(pk=set_id)
    if (parent := parent_of(variants.parent)) is None:
        raise InputError("Only a fire whose origin has been approved can be varied.")
    backend = backend_for(variants.organisation_id) if variants.generator == Generator.LLM else None
    if variants.generator == Generator.LLM and backend is None:
        raise InputError("No language model is set up for this case's organisation.")
    site_of, total = cache(partial(_site, parent)), len(variants.cells)
    done = set(variants.document.proposals.values_list("slot", flat=True))
    for number in range(0 if run.job.attempt > 1 else first, total):
        if str(number) in done:
            continue
        run.report(number / total, Notice.of("Making variant %(number)s of %(total)s", number=number + 1, total=total))
        try:
            _make(run, variants, number, parent, site_of, backend)
            variants.failures.pop(str(number), None)
        except Unavailable:
            raise
        except InputError as error:
            variants.failures[str(number)] = asdict(error.notice)
        variants.save(update_fields=["failures"])
        if backend and number + 1 < total and Job.objects.filter(status=JobStatus.QUEUED, queue=Queue.LLM).exists():
            with run.finishing():  # an incident that waits for the model goes first
                variants_queue(variants, first=number + 1)
            return
    if variants.failures:
        raise InputError(
            "%(failed)s of %(total)s variants could not be made.", failed=len(variants.failures), total=total
        )


def _site(parent: Parent, name: str) -> Site:
    if name == OWN_LAYOUT:
        terminal_id, layout = parent.record.terminal_id, parent.layout
    elif name == GENERIC_LAYOUT:
        terminal_id, layout = None, synthetic_terminal(GENERIC_NODES, GENERIC_SEED).changed(name="")
    elif terminal := Terminal.objects.filter(pk=name).first():
        terminal_id, layout = terminal.pk, Layout.model_validate(terminal.layout)
    else:
        raise InputError("The terminal has been deleted.")
    return Site(terminal_id, layout, terrain_of(build_graph(layout)))


def _origin(parent: Parent, own: Site, site: Site, seed: int) -> tuple[float, float]:
    """The parent's or, on another layout, a facility of the same kind."""
    origin, graph, own_graph = parent.case.scenario.origin, site.terrain.graph, own.terrain.graph
    assert origin is not None
    if site is own:
        return origin
    alike = (
        graph.mask([KINDS[own_graph.kinds[own_graph.gaps_from(own_graph.locate(origin)).argmin()]]]) & ~graph.outside
    )
    lon, lat = graph.lonlat[Random(seed).choice(np.flatnonzero(alike if alike.any() else ~graph.outside).tolist())]
    return float(lon), float(lat)


def _make(
    run: JobRun,
    variants: VariantSet,
    number: int,
    parent: Parent,
    site_of: Callable[[str], Site],
    backend: Backend | None,
) -> None:
    cell, seed = Cell(*variants.cells[number]), (1000 * variants.pk + 2 * number) % 2**31
    site = site_of(cell.layout)
    scenario = varied(parent.case.scenario, cell, _origin(parent, site_of(OWN_LAYOUT), site, seed), seed)
    stage = Stage(site.layout, site.terrain, scenario)
    provenance = {}
    if backend:
        course, usage = stage.by_model(backend, *parent.case)
        provenance = {"prompt_version": PROMPT_VERSION, **asdict(usage)}
    else:
        course = stage.by_simulator()
    usual = stage.usual()
    problems = variant_problems(course, stage.followed, cell.delay_h, usual)
    with transaction.atomic():
        run.report((number + 1) / len(variants.cells), Notice.of("Sending it to review"))  # it still holds the job
        case = PortCase.objects.create(
            terminal_id=site.terminal_id,
            layout=site.layout.model_dump(mode="json"),
            scenario=scenario.model_dump(mode="json"),
            **variants.ownership(),
        )
        content = VariantContent.model_validate(
            {
                "case": case.pk,
                "parent": parent.record.pk,
                "title": parent.title,
                "terminal": site.layout.name,
                "generator": variants.generator,
                "environment": cell.environment,
                "scenario": case.scenario,
                "snapshots": [
                    one.model_dump(mode="json", exclude_defaults=True) for one in course.snapshots(stage.followed)
                ],
                "curve": course.curve().round(3).tolist(),
                "low": usual.low.round(3).tolist(),
                "high": usual.high.round(3).tolist(),
                "problems": problems,
            }
        )
        draft = Proposal(
            kind=Kind.GENERATED,
            slot=str(number),
            passage_start=0,
            passage_end=len(variants.document.text),
            content=content.model_dump(mode="json"),
            proposed_by=f"{backend.model} {PROMPT_VERSION}"[:200] if backend else Generator.SIMULATOR,
            provenance=provenance,
            flags=[Flag.IMPLAUSIBLE] if problems else [],
            notices=[asdict(problem) for problem in problems],
        )
        proposals_add(variants.document, [draft])
