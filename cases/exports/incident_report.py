"""The parts of a Word report that come from an incident: its facts, and the recommendation that its page gives."""

from typing import Any

from django.utils.translation import gettext as _

from cases.advice.display import advice_context
from cases.advice.services import advice_current
from cases.advice.withdrawals import withdrawals_by_advice
from cases.exports.tables import Table
from cases.exports.word import WordDocument
from cases.incidents.models import Incident
from graphs.sources.models import Purpose
from portal.accounts.models import User
from portal.web.wording import say


class IncidentReport:
    def __init__(self, word: WordDocument, incident: Incident, reader: User) -> None:
        self.word, self.incident = word, incident
        self.advice = advice_current(incident=incident, organisation=reader.organisation)
        self.page = advice_context(self.advice, None, reader)

    def facts(self) -> None:
        word, incident, situation = self.word, self.incident, self.page["situation"]
        word.heading(_("What happened"))
        word.facts(
            [
                (_("When it happened"), incident.occurred_at or _("Unknown")),
                (_("Place"), situation.place.name if situation.place else _("Unknown")),
                (_("Terminal"), incident.terminal),
                (_("Hazards"), " · ".join(say(named.hazard) for named in situation.hazards) or _("Unknown")),
                (_("Facts understood"), " · ".join(dict.fromkeys(fact.text for fact in situation.facts if fact.span))),
                (_("State"), incident.get_state_display()),
                (_("Filed at"), incident.created_at),
                (_("organisation").capitalize(), incident.organisation),
            ]
        )
        for line in filter(str.strip, situation.text.splitlines()[1:]):
            word.paragraph(line)
        attached = incident.documents.exclude(purpose__in=[Purpose.NARRATIVE, Purpose.OBSERVATION]).order_by("id")
        word.facts([(_("Attachments"), "\n".join(attached.values_list("name", flat=True)))])

    def recommendation(self) -> None:
        word, recommendation = self.word, self.page["recommendation"]
        word.heading(_("Recommended response"))
        if withdrawals_by_advice(self.incident, [self.advice]).get(self.advice.pk):
            word.warning(
                _("This recommendation used an approval that has since been withdrawn. Check it before you rely on it.")
            )
        if not (answer := self.page.get("answer")):
            word.paragraph(_("No plan can be recommended"))
            word.bullets(map(say, recommendation.notices))
            return
        plan = answer["plan"]
        word.facts(
            [
                (_("Response level"), _level(plan)),
                (_("Governing plan"), f"{plan.title} ({answer['record'].get_status_display()})"),
                (_("Command body"), plan.command.text if plan.command else _("Not found in the plan")),
                (_("Who declares it"), plan.declarer and plan.declarer.text),
            ]
        )
        word.warning(_("Breakwater recommends. A person declares the response."))
        word.bullets(map(say, recommendation.notices))
        met = [
            (finding.text, _evidence(finding), _review(review)) for finding, review in map(dict.values, answer["met"])
        ]
        word.table(Table(_("Trigger met"), [_("Trigger"), _("Met by"), _("Review")], met))
        if plan.missing:
            word.heading(_("Facts to ask for"), level=2)
            word.bullets(map(say, plan.missing))
        for title, findings in (
            (_("What would raise the level"), plan.raises),
            (_("Triggers that need a person's judgement"), plan.judgements),
        ):
            word.table(Table(title, [], [(say(finding.level), finding.text) for finding in findings]))
        if len(recommendation.plans) > 1:
            word.table(
                Table(_("Plans that apply"), [], [(other.title, _level(other)) for other in recommendation.plans])
            )

    def duties(self) -> None:
        groups = self.page.get("answer", {}).get("duty_groups")
        if not groups:
            return
        self.word.heading(_("Who must do what"))
        for group in groups:
            rows = [
                (_body(body["name"], held["duty"]), held["duty"].content, _review(held["review"]))
                for body in group["bodies"]
                for held in body["duties"]
            ]
            self.word.table(Table(group["name"], [_("Responsible body"), _("Duty"), _("Review")], rows))


def _level(plan: Any) -> str:
    words = {"none": _("No trigger is met"), "unknown": _("Not enough facts")}
    text = words.get(plan.level) or say(plan.level)
    return f"{text} · {_('At least %(level)s') % {'level': say(plan.provisional)}}" if plan.provisional else text


def _evidence(finding: Any) -> str:
    facts = [f"{fact.text} ({_('Forecast, not observed')})" if fact.forecast else fact.text for fact in finding.facts]
    return "\n".join([*facts, *(f"{_('To confirm')}: {question}" for question in finding.questions)])


def _body(name: str, duty: Any) -> str:
    return f"{name} ({_('Body inferred')})" if duty.implied else name


def _review(review: Any) -> str:
    return _("Approved") if review.is_approved else _("Not reviewed")
