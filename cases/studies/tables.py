"""A study's tables, defined once for the page, the command and the spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from cases.exports.tables import Table
from cases.forecasts.wording import WEIGHTINGS
from cases.studies.wording import (
    EXPERIMENTS,
    FIELDS,
    STRATEGY_NAMES,
    VERDICTS,
    cargo_text,
    condition_text,
    level_of,
    names_of,
)
from ml.port.results import STRATEGIES
from ml.port.studies import paper
from ml.port.studies.design import VARIED, WITH_CREWS, Design, Experiment
from ml.port.studies.results import Cell, Estimate, Play, StudyResult
from ml.port.studies.risk import ASSUMED_IGNITION_CHANCE


class Column(NamedTuple):
    title: Any
    form: str = ""  # how a page writes its numbers; a column without one holds labels
    has_interval: bool = False  # its values are estimates


class Shown(NamedTuple):
    text: str
    interval: str
    is_number: bool


@dataclass(frozen=True)
class Findings:
    name: str
    title: Any
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]

    def shown(self) -> list[list[Shown]]:
        return [[_shown(column, value) for column, value in zip(self.columns, row, strict=True)] for row in self.rows]

    def table(self) -> Table:
        """With each end of an interval in a column of its own."""
        ends = ("", " 95% " + _("lower bound"), " 95% " + _("upper bound"))
        titles = [f"{column.title}{end}" for column in self.columns for end in ends[: 3 if column.has_interval else 1]]
        return Table(str(self.title), titles, ([part for value in row for part in _parts(value)] for row in self.rows))


def _parts(value: Any) -> list[Any]:
    parts = [value.value, value.low, value.high] if isinstance(value, Estimate) else [value]
    return [_("Not recovered") if part is None else part for part in parts]


def _shown(column: Column, value: Any) -> Shown:
    text, *ends = (part if isinstance(part, str) else format(part, column.form or "g") for part in _parts(value))
    return Shown(text, "" if set(ends) <= {text} else " – ".join(ends), bool(column.form))


def all_findings(design: Design, result: StudyResult) -> dict[str, Findings]:
    """Every table that the study has, by name."""
    found = [inputs(design)]
    for experiment in design.experiments:
        cells = result.experiments[experiment]
        found.append(_given_an_incident(experiment, cells))
        if experiment == "strategies":
            found += [_weightings(result), playbook(result.playbook), _curves(cells)]
        if cells[0].expected:
            found.append(_expected(experiment, cells, yearly=result.incidents_per_year is not None))
    found += [_beside_the_paper(design, result), _directions(result)]
    return {findings.name: findings for findings in found if findings.rows}


def inputs(design: Design) -> Findings:
    random = _("Drawn for each incident")
    rows: list[tuple[Any, Any]] = [
        (_("What happens"), cargo_text(design)),
        (_("Where it catches fire"), design.facility or random),
        (_("Wind from (°)"), random if design.wind_from_deg is None else design.wind_from_deg),
        *((FIELDS[name], level_of(value)) for name, value in design.baseline._asdict().items()),
    ]
    if design.throughput:
        guess = _("%(value)s (assumed)") % {"value": f"{ASSUMED_IGNITION_CHANCE:.5f}"}
        rows += [
            (_("Containers a year"), design.throughput),
            (_("Inspection rate (0 to 1)"), design.inspection_rate),
            (_("Hit rate (0 to 1)"), design.hit_rate),
            (_("Chance that one catches fire"), guess if design.ignition_chance is None else design.ignition_chance),
        ]
    rows += [
        (_("Hours of loss counted"), design.hours),
        (_("Simulated incidents"), design.incidents),
        (_("Runs of each"), design.runs),
        (_("Random seed"), design.seed),
    ]
    columns = [Column(_("Input")), Column(_("Value"), ".10g")]
    return Findings("inputs", _("Baseline and sample"), columns, [(str(label), value) for label, value in rows])


def playbook(plays: Sequence[Play]) -> Findings:
    columns = [
        *(Column(FIELDS[name]) for name in ("misdeclaration", "temperature_c", "wind_speed_ms")),
        Column(_("Lowest loss")),
        Column(_("Tied with it")),
        Column(_("Lead over the next (h)"), ".3f", True),
        *(Column(f"RA: {STRATEGY_NAMES[strategy]}", ".2f") for strategy in WITH_CREWS),
    ]
    rows = [
        [
            level_of(play.misdeclaration),
            play.temperature_c,
            play.wind_speed_ms,
            names_of([play.best]),
            names_of(play.tied),
            play.lead_h,
            *(play.ra[strategy] for strategy in WITH_CREWS),
        ]
        for play in plays
    ]
    return Findings("playbook", _("Playbook"), columns, rows)


def _levels(experiment: Experiment, cell: Cell) -> list[str | float]:
    return [level_of(cell.condition[name]) for name in VARIED[experiment]]


def _given_an_incident(experiment: Experiment, cells: list[Cell]) -> Findings:
    columns = [
        *(Column(FIELDS[name]) for name in VARIED[experiment]),
        Column(_("Peak loss (PRL)"), ".1%", True),
        Column(_("Work lost (RA, h)"), ".2f", True),
        Column(_("Physical restoration (RT, h)"), ".1f", True),
        Column(_("Restored in 7 days"), ".0%"),
    ]
    rows = [[*_levels(experiment, cell), cell.prl, cell.ra, cell.rt, cell.recovered] for cell in cells]
    return Findings(experiment, EXPERIMENTS[experiment], columns, rows)


def _expected(experiment: Experiment, cells: list[Cell], *, yearly: bool) -> Findings:
    columns = [*(Column(FIELDS[name]) for name in VARIED[experiment]), Column(_("Relative chance"), ".2f")]
    columns += [Column(_("Relative risk"), ".2f", True), Column(_("Work lost a year (h)"), ".3g", True)][: 1 + yearly]
    rows = [
        [*_levels(experiment, cell), loss.relative_chance, loss.relative_risk, loss.per_year_h][: len(columns)]
        for cell in cells
        if (loss := cell.expected) and loss.relative_risk
    ]
    title = _("Expected loss: %(experiment)s") % {"experiment": EXPERIMENTS[experiment]}
    return Findings(f"{experiment}_expected", title, columns, rows)


def _weightings(result: StudyResult) -> Findings:
    columns = [Column(_("A facility counts by")), *(Column(f"RA: {name}", ".2f") for name in STRATEGY_NAMES.values())]
    rows = [
        [str(WEIGHTINGS[key]), *(ranking.ra[s] for s in STRATEGIES), names_of([ranking.best, *ranking.tied])]
        for key, ranking in sorted(result.rankings.items())
    ]
    return Findings("weightings", _("The ranking under both weightings"), [*columns, Column(_("Best or tied"))], rows)


def _curves(cells: list[Cell]) -> Findings:
    columns = [Column(_("Hour")), *(Column(level_of(cell.condition["strategy"]), ".1%", True) for cell in cells)]
    rows = [
        [hour, *(Estimate(value=c.band.s[hour], low=c.band.low[hour], high=c.band.high[hour]) for c in cells)]
        for hour in range(len(cells[0].band.s))
    ]
    return Findings("curves", _("Port function S(t)"), columns, rows)


def _beside_the_paper(design: Design, result: StudyResult) -> Findings:
    def rows() -> Iterator[list[Any]]:
        for table in paper.TABLES:
            cells = result.experiments.get(table.experiment, [])
            for key, (prl, rt, ra) in table.rows.items():
                wanted = table.condition(key, design)._asdict()
                for cell in (cell for cell in cells if cell.condition == wanted):
                    label = condition_text(table.named(key))
                    yield [table.number, label, cell.prl.value, prl, cell.rt.value, rt, cell.ra.value, ra]

    columns = [Column(_("Paper's table")), Column(_("Conditions studied"))] + [
        Column(title % {"metric": metric}, form)
        for metric, form in (("PRL", ".2f"), ("RT", ".1f"), ("RA", ".2f"))
        for title in (_("Our %(metric)s"), _("Its %(metric)s"))
    ]
    return Findings("paper", _("Our figures beside the paper's"), columns, list(rows()))


def _directions(result: StudyResult) -> Findings:
    def change(before: float | None, after: float | None) -> str:
        return " → ".join(_("Not recovered") if x is None else f"{x:.3g}" for x in (before, after))

    titles = (
        _("Paper's table"),
        _("Comparison made"),
        _("Metric"),
        _("In the paper"),
        _("In this study"),
        _("Direction"),
    )
    rows = [
        [
            d.table,
            f"{condition_text(d.before)} → {condition_text(d.after)}",
            d.metric.upper(),
            change(*d.paper),
            change(*d.ours),
            str(VERDICTS[d.verdict]),
        ]
        for d in result.directions
    ]
    return Findings("directions", _("The paper's directions"), [Column(title) for title in titles], rows)
