"""Recommending from an organisation's library, for the incident page, the API and the command alike."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from zoneinfo import ZoneInfo

from django.db.models import Q

from cases.advice.decisions import INCIDENT_FACTS, Overruling, overrule
from cases.incidents.models import Advice, Incident
from cases.library.selectors import plans_in_force, structures_of
from graphs.knowledge.models import own_places
from graphs.plans.models import Plan, PlanStatus
from graphs.proposals.content import mention_span
from graphs.proposals.models import Kind, Proposal, Status
from graphs.sources.models import Document, Purpose
from ml.matching.recommendation import Candidate, PlanAdvice, Recommendation
from ml.matching.recommending import recommend
from ml.matching.situation import Situation
from ml.matching.understanding import understand
from portal.accounts.models import Organisation
from portal.notices import Notice


class Adviser:
    """Recommends from an organisation's own plans, and from those that `filer` has filed to it.

    It keeps the plans that it has loaded, so make a new one for each request or batch.
    """

    def __init__(self, organisation: Organisation, filer: Organisation | None = None) -> None:
        visible = plans_in_force(organisation)
        self._plans = visible.filter(organisation__in={organisation, filer or organisation}).order_by("id")
        self._loaded: dict[int, Candidate] = {}
        self.places = own_places(organisation.pk)
        if filer and filer != organisation:  # a terminal reports in its own words
            self.places = own_places(filer.pk) | self.places

    def recommend(self, situation: Situation) -> Recommendation:

        plans = self._plans.with_any_hazard(situation.plan_hazards).only("document", "file_name", "status")
        if situation.regions is not None:
            plans = plans.filter(region__in=["", *situation.regions])
        by_key = {plan.pk: plan for plan in plans}
        self._load([plan for key, plan in by_key.items() if key not in self._loaded])
        recommendation = recommend(situation, [self._loaded[key] for key in by_key])
        for governing in recommendation.plans[:1]:
            if by_key[int(governing.key)].status != PlanStatus.APPROVED:
                unreviewed = Notice.of("No regulator has approved the reading of “%(plan)s” yet.", plan=governing.title)
                recommendation.notices.append(unreviewed)
        return recommendation

    def _load(self, plans: list[Plan]) -> None:
        overruled = Proposal.objects.filter(
            Q(status=Status.REJECTED) | Q(status=Status.APPROVED, original__isnull=False),
            kind=Kind.TRIPLE,
            document__in=[plan.document_id for plan in plans],
        )
        overrulings = defaultdict(list)
        for proposal in overruled.order_by("id"):
            overrulings[proposal.document_id].append(Overruling.of(proposal))
        structures = structures_of(plans)
        for plan in plans:
            if plan.document_id in overrulings:
                overrule(structures[plan.pk], plan.document.text, overrulings[plan.document_id])
            self._loaded[plan.pk] = Candidate(plan.pk, plan.file_name, structures[plan.pk])


def advice_current(*, incident: Incident, organisation: Organisation) -> Advice:
    """Recommend from the facts and the library as they are now, and keep the answer if it differs from the last.

    A bureau and its terminal each get their own, since the terminal may not see the bureau's plans.
    """
    recommendation = _advise(Adviser(organisation, incident.organisation), incident)
    content = recommendation.model_dump(mode="json")
    latest: Advice | None = incident.advice.filter(organisation=organisation).first()
    if latest and latest.content == content:
        return latest
    return incident.advice.create(organisation=organisation, content=content)


def levels_now(incidents: Iterable[Incident], organisation: Organisation) -> dict[int, PlanAdvice]:
    """The governing plan, with its level, for each incident that has one, as its own page would show it."""
    adviser_for = cache(partial(Adviser, organisation))
    answers = {it.pk: _advise(adviser_for(it.organisation), it).plans for it in incidents}
    return {key: plans[0] for key, plans in answers.items() if plans}


def _advise(adviser: Adviser, incident: Incident) -> Recommendation:
    # 明天上午 counts from the latest update, whose facts matter most, or from the day of a past event.
    written = incident.documents.filter(purpose=Purpose.NARRATIVE).values_list("created_at", flat=True).latest("id")
    written = written if incident.is_live else incident.began_at
    now = written.astimezone(ZoneInfo(incident.organisation.time_zone))
    situation = understand(incident.account(_without_rejected_facts), now=now, own_places=adviser.places)
    situation.text = incident.account()
    return adviser.recommend(situation)


def _without_rejected_facts(document: Document) -> str:
    """Blank out each loss or place that only rejected triples speak for. The length stays, and so do the spans."""
    stated = document.proposals.filter(kind=Kind.TRIPLE, content__relation__in=INCIDENT_FACTS)
    spans = [(proposal.status, mention_span(proposal.content["object"])) for proposal in stated]
    standing = [span for status, span in spans if status != Status.REJECTED]
    text = document.text
    for status, span in spans:
        if status == Status.REJECTED and not any(span.overlaps(other) for other in standing):
            text = text[: span.start] + "，" * (span.end - span.start) + text[span.end :]
    return text
