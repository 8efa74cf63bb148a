"""The parts of a Word report that come from a forecast. The figures are those of its page and its tables."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from cases.exports.plan_picture import KIND_COLOURS, LOSS_COLOURS, ZONE_COLOURS, loss_colour, plan_picture
from cases.exports.tables import Table
from cases.exports.word import WordDocument
from cases.exports.word_charts import Bar, Line, add_gantt, add_lines
from cases.forecasts.report import report as page_of_forecast
from cases.forecasts.schedule import priorities
from cases.forecasts.stored import Stored
from cases.forecasts.tables import TABLES
from cases.forecasts.wording import ACTIONS, HOW_TO_FOLLOW
from cases.terminals.drawing import short_name
from graphs.proposals.models import Status
from portal.web.wording import say

SERIES_COLOURS = ("#667888", "#b8680b", "#0a7ea0", "#8250c4", "#1d8a55")
DASHES = {"dot": "round_dot", "dashdot": "dash_dot", "longdash": "long_dash"}  # Plotly's names, as Word's
ACTION_COLOURS = {"suppress": "#f0948a", "repair": "#7cc4da"}  # light, since their labels are black


class ForecastReport:
    """Of a finished forecast that was fetched `with_standing`."""

    def __init__(self, word: WordDocument, stored: Stored) -> None:
        self.word, self.stored, self.page = word, stored, page_of_forecast(stored)

    def safety(self) -> None:
        word, page, safety = self.word, self.page, self.stored.result.safety
        word.heading(_("People first"))
        if self.stored.forecast.is_undermined:
            word.warning(
                _("An observation that this forecast used has since been rejected, or its approval withdrawn.")
            )
        elif page["is_outdated"]:
            word.warning(_("The observations have changed since this forecast."))
        elif page["is_unaided"]:
            word.paragraph(_("This forecast was made without the observations, so that it can be held against them."))
        if safety is None:
            for text in page["storm_warnings"]:
                word.warning(text)
            if not page["has_water_level"]:
                return
            word.facts(
                [
                    (_("Under water at the peak"), f"{page['flooded']} / {page['ashore']}"),
                    (_("Deepest water"), f"{page['deepest_m']:.1f} m"),
                ]
            )
            word.paragraph(_("Facilities ashore. Move people out of them before the water rises."))
            if page["heights_assumed"]:
                word.warning(_("Ground heights are assumed"))
            return
        guide = _("ERG guide %(guide)s") % {"guide": safety.erg_guide}
        word.paragraph(" · ".join([self.stored.forecast.event, say(safety.goods), guide]))
        for warning in safety.warnings:
            word.warning(say(warning))
        word.table(replace(self._table("safety"), title=""))
        drawing, zones = page["drawing"], page["zones"]
        colours = {drawn.facility.id: KIND_COLOURS[drawn.facility.kind] for drawn in drawing.facilities}
        word.picture(plan_picture(drawing, colours, zones, page["origin"]), _("Safety distances on the site plan"))
        rings = [(ZONE_COLOURS[zone.style], zone.label) for zone in zones]
        word.legend(rings + [(KIND_COLOURS[kind], say(label)) for kind, label in drawing.legend])
        word.caption(drawing.attribution)

    def outlook(self) -> None:
        word, page = self.word, self.page
        word.heading(_("How the port's function falls and recovers"))
        word.paragraph(" ".join(self._verdict()))
        add_lines(word, self._lines(), _("Hours after the event"), _("Port function S(t)"))
        word.caption(
            _("Lines are averages. Nine single incidents in ten should fall between two thin lines of a colour.")
        )
        word.table(self._table("metrics"))
        word.caption(
            _(
                "PRL is the largest share of the port's function lost. RT is the hours from that peak back to 90 per "
                "cent. RA is the hours of the whole port's work lost."
            )
        )
        if not page["is_quiet"]:
            hour = page["peak_hour"]
            title = _("Function lost in hour %(hour)s, without intervention") % {"hour": hour}
            colours = {curve.id: loss_colour(1 - curve.fi[hour]) for curve in self.stored.result.facilities}
            word.heading(title, level=2)
            word.picture(plan_picture(page["drawing"], colours, origin=page.get("origin")), title)
            shares = zip(LOSS_COLOURS.items(), [*LOSS_COLOURS, 1][1:], strict=True)
            word.legend((colour, f"{start:.0%}–{end:.0%}") for (start, colour), end in shares)
        paths = [(" → ".join(step[0] for step in path["steps"]), round(path["chance"], 2)) for path in page["paths"]]
        word.table(self._table("observations"))
        word.table(Table(_("Likeliest paths"), [_("Path"), _("Chance")], paths))
        word.table(self._table("protection"))

    def schedule(self) -> None:
        word, crews = self.word, self.page.get("crews")
        word.heading(_("Crew schedule"))
        if crews is None:
            word.paragraph(_("This forecast has no optimised schedule."))
            word.table(replace(self._table("priorities"), title=_("First jobs")))
        elif crews:
            bars = {crew.label: [self._bar(line.job) for line in crew.lines] for crew in crews}
            add_gantt(word, bars, _("Hours after the event"), self.stored.scenario.hours)
            word.legend((colour, ACTIONS[action]) for action, colour in ACTION_COLOURS.items())
            word.table(replace(self._table("schedule"), title=""))
            word.paragraph(" ".join(self.page["assumes"]))
            self._priorities()
        else:
            word.paragraph(_("No crew has a job that it can safely do within these hours."))
        word.warning(_("The hours are the model's. On the day, only the commander gives the all-clear."))

    def basis(self) -> None:
        word = self.word
        word.heading(_("What this rests on"))
        word.paragraph(
            _(
                "The figures come from simulated physics, not from records of real incidents. They inform a decision; "
                "a person makes it."
            )
        )
        word.bullets(self.page["notes"])
        word.table(self._table("inputs"))

    def _table(self, name: str) -> Table:
        return TABLES[name](self.stored.forecast)

    def _priorities(self) -> None:
        lists = priorities(self.stored)
        if not lists:
            return
        self.word.heading(_("Priorities"), level=2)
        self.word.paragraph(str(HOW_TO_FOLLOW))
        if any(line.needs_all_clear for _crew, lines in lists for line in lines):
            self.word.warning(f"* {_('Only after the all-clear')}")
        for crew, lines in lists:
            jobs = (f"({line.job.rank}) {line.place}{' *' * line.needs_all_clear}" for line in lines)
            self.word.paragraph(f"{crew}: {'; '.join(jobs)}")

    def _bar(self, job: Any) -> Bar:
        return Bar(job.start_h, job.end_h, short_name(self.stored.facilities[job.facility]), ACTION_COLOURS[job.action])

    def _verdict(self) -> list[str]:
        page = self.page
        if page["is_quiet"]:
            return [_("The port loses almost none of its function.")]
        worst = {"loss": f"{page['untouched'].prl:.0%}", "hour": page["peak_hour"]}
        sentences = [_("Left alone, the port is %(loss)s down at its worst, in hour %(hour)s.") % worst]
        if not page["best"]:
            return [*sentences, _("Within these hours, the crews make almost no difference.")]
        best = {"strategy": page["best"].name, "saving": f"{page['saved']:.0%}"}
        sentences.append(_("“%(strategy)s” loses least: %(saving)s fewer port-hours.") % best)
        if others := " / ".join(map(str, page["as_good"])):
            sentences.append(_("Too close to tell apart from it: %(others)s.") % {"others": others})
        return sentences

    def _lines(self) -> list[Line]:
        """Bands only for no intervention and the best strategy: five would hide each other."""
        lines = []
        for row in self.page["rows"]:
            name, curve, hours = str(row.strategy.name), row.curve, range(len(row.curve.s))
            colour, dash = SERIES_COLOURS[row.strategy.number - 1], DASHES.get(row.strategy.dash, row.strategy.dash)
            lines.append(Line(name, hours, curve.s, {"line": {"color": colour, "width": 1.75, "dash_type": dash}}))
            if row.is_best or curve is self.page["untouched"]:
                thin = {"line": {"color": colour, "width": 0.5, "transparency": 40}}
                for edge, values in ((_("Band, low"), curve.low), (_("Band, high"), curve.high)):
                    lines.append(Line(f"{name}: {edge}", hours, values, thin, in_legend=False))
        for status, marker, fill in ((Status.APPROVED, "circle", "#14232f"), (Status.PENDING, "diamond", "#f0c060")):
            seen = [
                one
                for one in self.page["sightings"]
                if one.proposal.status == status and one.s is not None and not one.is_inferred
            ]
            look = {"type": marker, "size": 7, "fill": {"color": fill}, "border": {"color": "#14232f"}}
            name = _("Observed: %(status)s") % {"status": status.label}
            if seen:
                hours_seen, s = [one.snapshot.hour for one in seen], [one.s for one in seen]
                lines.append(Line(name, hours_seen, s, {"line": {"none": True}, "marker": look}))
        return lines
