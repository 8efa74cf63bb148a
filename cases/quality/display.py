"""The report as Plotly figures and as tables."""

from typing import Any

from django.utils.translation import gettext as _

from cases.exports.tables import Table
from cases.quality.agreement import Verdict
from cases.quality.report import Report
from cases.quality.statistics import Share
from graphs.ontology.relations import Relation
from graphs.proposals.models import Basis, Kind
from portal.web.charts import chart_text
from portal.web.wording import say

MAX_VERSIONS_DRAWN = 5
LEGEND = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
BASIS_COLOURS = {Basis.SEEN: 3, Basis.IDENTICAL: 4, Basis.SAMPLE: 2}

Figure = dict[str, Any]


def topic_label(topic: str) -> str:
    """Of a relation, or of a kind of item."""
    return say(Relation(topic)) if topic in list(Relation) else str(dict(Kind.choices).get(topic, topic))


def _daily() -> dict[str, Any]:
    return {
        "xaxis": {"type": "date", "tickformat": "%m-%d", "hoverformat": "%Y-%m-%d"},
        "yaxis": {"rangemode": "tozero", "tickformat": ",~f"},
        "hovermode": "x unified",
        "showlegend": True,
        "legend": LEGEND | {"traceorder": "normal"},
    }


def throughput_figure(report: Report) -> Figure:
    bars = [
        {
            **{"type": "bar", "name": str(basis.label), "x": report.days},
            "y": [report.decided[day, basis] for day in report.days],
            "marker": {"color": f"var(--series-{colour})"},
        }
        for basis, colour in BASIS_COLOURS.items()
    ]
    return {"data": bars, "layout": _daily() | {"barmode": "stack"}}


def backlog_figure(report: Report) -> Figure:
    arrived = [report.arrived[day] for day in report.days]
    data = [
        {"type": "bar", "name": _("Arrived"), "x": report.days, "y": arrived, "marker": {"color": "var(--series-1)"}},
        {
            **{"type": "scatter", "mode": "lines", "name": _("Awaiting review"), "x": report.days, "y": report.backlog},
            "line": {"color": "var(--series-2)", "width": 2.5},
        },
    ]
    return {"data": data, "layout": _daily()}


def agreement_figure(report: Report) -> Figure:
    labels = [str(verdict.label) for verdict in Verdict]
    counts = [[report.agreement[""].verdicts[first, second] for second in Verdict] for first in Verdict]
    heatmap = {
        **{"type": "heatmap", "x": labels, "y": labels, "z": counts, "texttemplate": "%{z}", "hoverinfo": "skip"},
        **{"showscale": False, "xgap": 3, "ygap": 3, "zmin": 0},
        "colorscale": [[0, "var(--sunken)"], [1, "var(--accent)"]],
    }
    layout = {
        "xaxis": {"title": {"text": _("Second review")}, "fixedrange": True, "showgrid": False},
        "yaxis": {"title": {"text": _("First review")}, "fixedrange": True, "showgrid": False, "autorange": "reversed"},
    }
    return {"data": [heatmap], "layout": layout}


def acceptance_figure(report: Report) -> Figure:
    """The versions that were judged most. The table has them all."""
    by_version: dict[str, dict[str, Share]] = {}
    for (version, topic), share in report.acceptance.items():
        by_version.setdefault(version, {})[topic] = share
    busiest = sorted(by_version, key=lambda version: -sum(share.total for share in by_version[version].values()))
    bars = [_acceptance_bars(version, by_version[version]) for version in busiest[:MAX_VERSIONS_DRAWN]]
    layout = {"yaxis": {"range": [0, 1.03], "tickformat": ".0%"}, "showlegend": True, "legend": LEGEND}
    return {"data": bars, "layout": layout | {"colorway": [f"var(--series-{n})" for n in (3, 2, 4, 5, 1)]}}


def _acceptance_bars(version: str, shares: dict[str, Share]) -> dict[str, Any]:
    points = [(share.rate or 0, *(share.interval or (0, 0))) for share in shares.values()]
    return {
        **{"type": "bar", "name": chart_text(version), "x": [chart_text(topic_label(topic)) for topic in shares]},
        "y": [rate for rate, _low, _high in points],
        "customdata": [f"{share.hits} / {share.total}" for share in shares.values()],
        "hovertemplate": "%{x}: %{y:.1%} (%{customdata})",
        "error_y": {
            "array": [high - rate for rate, _low, high in points],
            "arrayminus": [rate - low for rate, low, _high in points],
            **{"color": "var(--text)", "thickness": 1, "width": 2},
        },
    }


def _percent(share: Share) -> list[float | None]:
    values = (share.rate, *(share.interval or (None, None)))
    return [None if value is None else round(100 * value, 1) for value in values]


def tables_of(report: Report) -> dict[str, Table]:
    interval = [_("Lower bound") + " (95%)", _("Upper bound") + " (95%)"]
    bases = [basis.label for basis in Basis]
    agreement = [
        [
            topic_label(kind) or _("All items"),
            each.share.total,
            *_percent(each.share),
            each.kappa and round(each.kappa, 2),
        ]
        for kind, each in sorted(report.agreement.items())
    ]
    agreement += ([str(facet.label), share.total, *_percent(share), None] for facet, share in report.facets.items())
    acceptance = [
        [version, topic_label(topic), *(report.verdicts[version, topic][each] for each in Verdict), *_percent(share)]
        for (version, topic), share in report.acceptance.items()
    ]
    days = [
        [day, report.arrived[day], *(report.decided[day, basis] for basis in Basis), level]
        for day, level in zip(report.days, report.backlog, strict=True)
    ]
    names = sorted({name for name, _basis in report.reviewers})
    reviewers = [[name, *(report.reviewers[name, basis] for basis in Basis)] for name in names]
    return {
        "agreement": Table(_("Agreement"), [_("About"), _("Pairs"), _("Agreed (%)"), *interval, "Kappa"], agreement),
        "acceptance": Table(
            _("Acceptance by extractor and relation"),
            [_("Extractor"), _("Relation"), *(each.label for each in Verdict), _("Accepted (%)"), *interval],
            acceptance,
        ),
        "days": Table(_("Day by day"), [_("Day"), _("Arrived"), *bases, _("Awaiting review")], days),
        "reviewers": Table(_("Decisions by regulator"), [_("Regulator"), *bases], reviewers),
    }
