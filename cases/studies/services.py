"""Asking for a study, and keeping one as a terminal's playbook."""

from dataclasses import asdict

from django.db import transaction

from cases.studies.models import Playbook, Study
from cases.terminals.goods import listed_goods
from cases.terminals.services import layout_of
from graphs.terminals.models import Terminal
from ml.port.goods import UNKNOWN, check_cargo, find_goods
from ml.port.layouts.gaps import layout_assumptions, with_assumptions
from ml.port.layouts.graph import require_facilities
from ml.port.layouts.layout import Layout
from ml.port.studies.design import EXPOSURE, Design, check_size
from portal.accounts.models import Organisation, Role, User
from portal.accounts.scope import ownership
from portal.audit.services import audit
from portal.errors import Conflict
from portal.jobs.models import UNFINISHED
from portal.jobs.queues import Queue
from portal.jobs.services import job_enqueue
from portal.notices import InputError

MOST_WAITING = 10  # of one organisation, so that it cannot fill the queue for the others
PLAYBOOK_ROLES = (Role.OPERATOR, Role.REGULATOR)


def study_create(*, organisation: Organisation, actor: User | None, on: Terminal | Layout, design: Design) -> Study:
    """Store the question and queue it. Anyone who sees a terminal may study it; a command may bring a layout."""
    terminal, surveyed = (None, on) if isinstance(on, Layout) else (on, layout_of(on))
    layout = with_assumptions(surveyed).changed(notes=layout_assumptions(surveyed, flooding=False))
    require_facilities(layout)
    if design.facility and design.facility not in {f.id for f in layout.facilities if not f.outside}:
        raise InputError("%(field)s must be the id of one of the port's own facilities.", field="facility")
    check_size(design, len(layout.facilities))
    goods = listed_goods(organisation, design.cargo.un)
    check_cargo(design.cargo, goods.classes if goods else ())
    if not goods and find_goods(design.cargo) is UNKNOWN:
        raise InputError(
            "%(field)s is not in the table of goods. Give the cargo's hazard class, such as 3 or 5.2.",
            field="hazard_class" if design.hazard_class else "un",
        )

    owner = ownership(organisation, actor)
    if terminal and terminal.filed_to_id != owner["filed_to_id"]:
        owner["filed_to_id"] = None  # or the supervisor would see, through this, what was never filed to it
    with transaction.atomic():
        if Study.objects.filter(organisation=organisation, job__status__in=UNFINISHED).count() >= MOST_WAITING:
            raise Conflict("%(count)s studies are already waiting. Let one finish first.", count=MOST_WAITING)
        study: Study = Study.objects.create(
            terminal=terminal,
            terminal_name=layout.name[:200],
            layout=layout.model_dump(mode="json"),
            layout_edition=terminal.revision if terminal else None,
            design=design.model_dump(mode="json"),
            listed_goods=asdict(goods) if goods else None,
            **owner,
        )
        study.job = job_enqueue("cases.studies.tasks.run", queue=Queue.IMPORTS, owner=study, study_id=study.pk)
        study.save(update_fields=["job"])
        audit(actor, "study.create", study, after={"experiments": design.experiments, "seed": design.seed})
    return study


@transaction.atomic
def playbook_save(*, actor: User, study: Study) -> Playbook:
    """It takes the place of the terminal's earlier playbook, whose study stays and can be saved again."""
    actor.require(*PLAYBOOK_ROLES)
    terminal = Terminal.objects.for_user(actor).select_for_update().filter(pk=study.terminal_id or 0).first()
    if terminal is None:
        raise Conflict("This study's terminal is not stored here, so it cannot have a playbook.")
    if not (study.result and study.result["playbook"]):
        raise Conflict("Only a finished study that compares the strategies can be a playbook.")
    if study.layout_edition != terminal.revision:
        raise Conflict("The terminal has changed since this study. Run the study again.")
    earlier = Playbook.objects.filter(terminal=terminal)
    before = {"study": earlier.values_list("study", flat=True).first()}
    earlier.delete()
    playbook: Playbook = Playbook.objects.create(
        terminal=terminal,
        study=study,
        layout_edition=terminal.revision,
        design={name: value for name, value in study.design.items() if name not in (*EXPOSURE, "ignition_chance")},
        plays=study.result["playbook"],
        **terminal.ownership() | {"filed_by_id": actor.pk},
    )
    audit(actor, "playbook.save", terminal, before=before, after={"study": study.pk})
    return playbook


@transaction.atomic
def playbook_remove(*, actor: User, playbook: Playbook) -> None:
    actor.require(*PLAYBOOK_ROLES)
    audit(actor, "playbook.remove", playbook.terminal, before={"study": playbook.study_id})
    playbook.delete()
