"""The figures of a study's page, as Plotly's plain JSON."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from django.utils.translation import gettext as _

from cases.forecasts.charts import LEGEND_BELOW, Figure
from cases.forecasts.wording import STRATEGIES
from cases.studies.wording import FIELDS, level_text
from ml.port.studies.design import VARIED, Experiment
from ml.port.studies.results import Cell, Estimate
from portal.web.charts import chart_text

# Fixed in both themes: Plotly picks black or white for each cell's text from its colour.
LOSS_COLOURS = [[0, "#fff4dc"], [0.5, "#f0a05a"], [1, "#9c2a1c"]]
RISK_COLOURS = [[0, "#eef0fb"], [0.5, "#a99be0"], [1, "#46288c"]]


def curves_figure(cells: Sequence[Cell]) -> Figure:
    data: list[Figure] = []
    for cell in cells:
        key, band, hours = str(cell.condition["strategy"]), cell.band, list(range(len(cell.band.s)))
        strategy, group = STRATEGIES[key], {"legendgroup": key}
        colour = f"var(--series-{strategy.number})"
        area = {"x": hours + hours[::-1], "y": band.high + band.low[::-1], "mode": "none", "fill": "toself"}
        data.insert(0, area | group | {"fillcolor": colour, "opacity": 0.12, "hoverinfo": "skip", "showlegend": False})
        line = {"x": hours, "y": band.s, "mode": "lines", "line": {"color": colour, "dash": strategy.dash}}
        data.append(line | group | {"name": chart_text(str(strategy.name)), "hovertemplate": "%{y:.1%}"})
    layout = {
        "xaxis": {"title": {"text": _("Hours after the event")}, "showgrid": False},
        "yaxis": {"title": {"text": _("Port function S(t)")}, "tickformat": ".0%"},
        "legend": LEGEND_BELOW,
        "hovermode": "x unified",
        "dragmode": False,
    }
    return {"data": data, "layout": layout}


def heat_map(experiment: Experiment, cells: Sequence[Cell], values: Sequence[Estimate], colours: Any) -> Figure:
    """Each cell is written out with its interval, so that colour is never the only sign."""
    down, across = VARIED[experiment]
    rows, columns = (list(dict.fromkeys(cell.condition[name] for cell in cells)) for name in (down, across))
    grid = [values[start : start + len(columns)] for start in range(0, len(values), len(columns))]

    def axis(name: str, levels: list[str | float]) -> Figure:
        return {
            "title": {"text": chart_text(str(FIELDS[name]))},
            "tickvals": list(range(len(levels))),
            "ticktext": ["<br>".join(map(chart_text, wrap(level_text(level), 16))) for level in levels],
            "ticklabelstandoff": 4,
            "showgrid": False,
            "fixedrange": True,
        }

    trace = {
        "type": "heatmap",
        "z": [[cell.value for cell in row] for row in grid],
        "text": [[f"{c.value:.3g}<br>{c.low:.3g}–{c.high:.3g}" for c in row] for row in grid],
        "texttemplate": "%{text}",
        "colorscale": colours,
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": 3,
        "ygap": 3,
    }
    return {
        "data": [trace],
        "layout": {"xaxis": axis(across, columns), "yaxis": axis(down, rows) | {"autorange": "reversed"}},
    }
