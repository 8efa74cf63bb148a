"""The figures of a forecast's page, as Plotly's plain JSON."""

import math
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext

from cases.forecasts.sightings import Sighting
from cases.forecasts.stored import Stored
from cases.forecasts.wording import ACTIONS, STRATEGIES, crew_label
from cases.terminals.drawing import short_name
from graphs.proposals.models import Status
from ml.port import results
from ml.port.metrics import RECOVERED
from portal.web.charts import chart_text

Figure = dict[str, Any]
LEGEND_BELOW = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
MARKERS = {Status.APPROVED: ("", "var(--text)"), Status.PENDING: ("-open", "var(--warn)")}


def curves_figure(result: results.Forecast, sightings: Sequence[Sighting] = ()) -> Figure:
    bands, lines = [], []
    for key, strategy in STRATEGIES.items():
        if (curve := result.strategies.get(key)) is None:
            continue
        hours, colour = list(range(len(curve.s))), f"var(--series-{strategy.number})"
        band = {"x": hours + hours[::-1], "y": curve.high + curve.low[::-1], "mode": "none", "fill": "toself"}
        band |= {"fillcolor": colour, "opacity": 0.08, "hoverinfo": "skip", "showlegend": False, "legendgroup": key}
        bands.append(band)
        lines.append(
            _line(str(strategy.name), hours, curve.s, colour, strategy.dash)
            | {
                "customdata": list(zip(curve.low, curve.high, strict=True)),
                "hovertemplate": "%{y:.1%} (%{customdata[0]:.0%}–%{customdata[1]:.0%})",
                "legendgroup": key,
            }
        )
    figure = _function_figure(bands + lines + _observed(sightings, len(result.strategies["none"].s) - 1))
    if result.restarted_at_h is not None:
        figure["layout"]["shapes"].append(_period(0, result.restarted_at_h, "var(--muted)", gettext("Past")))
    return figure


def comparison_figure(this: results.Forecast, other: results.Forecast, names: tuple[str, str], best: str) -> Figure:
    """Both forecasts without intervention and under one strategy."""
    lines = [
        _line(f"{name}: {STRATEGIES[key].name}", range(len(s)), s, colour, "dot" if key == "none" else "solid")
        for result, name, colour in ((other, names[1], "var(--series-2)"), (this, names[0], "var(--series-3)"))
        for key in ("none", best)
        if (s := result.strategies[key].s)
    ]
    return _function_figure(lines)


def uploaded_figure(hours: Sequence[float], s: Sequence[float]) -> Figure:
    line = _line("S(t) / S(0)", hours, [value / s[0] for value in s], "var(--series-3)", "solid")
    return _function_figure([line])


def schedule_figure(stored: Stored) -> Figure:
    """A Gantt chart: a row for each crew that has work, with its travel before each job."""
    jobs, safety = stored.result.strategies[results.OPTIMISED].schedule, stored.result.safety
    crews = [chart_text(crew_label(crew)) for crew in dict.fromkeys(job.crew for job in jobs)]

    def bars(name: str, colour: str, spans: list[tuple[results.Assignment, float, float]]) -> Figure:
        return {
            "type": "bar",
            "orientation": "h",
            "name": chart_text(name),
            "y": [chart_text(crew_label(job.crew)) for job, _start, _end in spans],
            "base": [start for _job, start, _end in spans],
            "x": [end - start for _job, start, end in spans],
            "hovertext": [f"{chart_text(stored.place(job.facility))}<br>{a:.1f}–{b:.1f} h" for job, a, b in spans],
            "hoverinfo": "text+name",
            "customdata": [[job.crew, job.facility, math.ceil(job.depart_h)] for job, _start, _end in spans],  # to pin
            "marker": {"color": colour, "line": {"color": "var(--surface)", "width": 1}},
        }

    data = [bars(gettext("Travel"), "var(--line-strong)", [(job, job.depart_h, job.start_h) for job in jobs])]
    data[0]["width"] = 0.25
    for action, colour in (("suppress", "var(--bad)"), ("repair", "var(--accent)")):
        chosen = [job for job in jobs if job.action == action]
        work = bars(str(ACTIONS[action]), colour, [(job, job.start_h, job.end_h) for job in chosen])
        work["marker"]["pattern"] = {"shape": ["/" if job.pinned else "" for job in chosen], "solidity": 0.15}
        work["marker"]["pattern"]["fillmode"] = "overlay"
        work |= {
            "text": [chart_text(short_name(stored.facilities[job.facility])) for job in chosen],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"color": "var(--on-accent)", "size": 12},
        }
        data.append(work)
    waiting = safety.stand_off_until_h if safety and safety.stand_off_m else 0
    return {
        "data": [trace for trace in data if trace["x"]],
        "layout": {
            "barmode": "overlay",
            "bargap": 0.25,
            "uniformtext": {"mode": "hide", "minsize": 10},
            "xaxis": _hours_axis(math.ceil(max((job.end_h for job in jobs), default=1))) | {"showgrid": True},
            "yaxis": {"type": "category", "categoryarray": crews[::-1], "ticklabelstandoff": 6, "dtick": 1},
            "shapes": [_period(0, waiting, "var(--warn)", gettext("Stand-off"))] if waiting else [],
            "legend": LEGEND_BELOW,
            "dragmode": False,
        },
    }


def _observed(sightings: Sequence[Sighting], last_hour: int) -> list[Figure]:
    """Filled once approved. One that gives no figure sits on the top edge, so that it passes for none."""

    def symbol(seen: Sighting) -> str:
        return "triangle-down" if seen.s is None else "x" if seen.is_inferred else "circle"

    traces = []
    for status, (fill, colour) in MARKERS.items():
        if points := [one for one in sightings if one.proposal.status == status and one.snapshot.hour <= last_hour]:
            marker = {"color": colour, "size": 11, "line": {"width": 2, "color": colour}}
            traces.append(
                {
                    "name": chart_text(gettext("Observations: %(status)s") % {"status": status.label}),
                    "x": [seen.snapshot.hour for seen in points],
                    "y": [1 if seen.s is None else seen.s for seen in points],
                    "mode": "markers",
                    "marker": marker | {"symbol": [symbol(seen) + fill for seen in points]},
                    "hovertext": [
                        "<br>".join(map(chart_text, [str(status.label), *seen.phrases[:3]])) for seen in points
                    ],
                    "hoverinfo": "text",
                    "cliponaxis": False,
                }
            )
    return traces


def _line(name: str, hours: Sequence[float], s: Sequence[float], colour: str, dash: str) -> Figure:
    return {
        "x": list(hours),
        "y": list(s),
        "name": chart_text(name),
        "mode": "lines",
        "line": {"color": colour, "width": 3 if dash == "solid" else 2, "dash": dash},
        "hovertemplate": "%{y:.1%}",
    }


def _period(start: float, end: float, colour: str, label: str) -> Figure:
    return {
        **{"type": "rect", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"},
        **{"fillcolor": colour, "opacity": 0.12, "line": {"width": 0}},
        **{"name": chart_text(label), "showlegend": True},
    }


def _hours_axis(last: float) -> Figure:
    axis = {"title": {"text": gettext("Hours after the event")}, "range": [0, last], "showgrid": False}
    return axis | ({"dtick": 24} if 72 <= last <= 168 else {})


def _function_figure(data: list[Figure]) -> Figure:
    values = [value for trace in data for value in trace["y"]]
    threshold = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": RECOVERED, "y1": RECOVERED}
    return {
        "data": data,
        "layout": {
            "xaxis": _hours_axis(max(max(trace["x"]) for trace in data)),
            "yaxis": {
                "title": {"text": gettext("Port function S(t)")},
                "tickformat": ".0%",
                "ticklabelstandoff": 6,
                "range": [max(-0.01, min(RECOVERED, *values) - 0.04), max(values) + 0.005],
            },
            "shapes": [threshold | {"line": {"color": "var(--muted)", "width": 1.5}}],
            "legend": LEGEND_BELOW,
            "hovermode": "x unified",
            "dragmode": False,  # so that a finger on the chart scrolls the page
        },
    }
