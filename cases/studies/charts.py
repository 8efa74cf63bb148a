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

# The same in both themes, and light enough for dark text throughout.
LOSS_COLOURS = [[0, "#fff6e3"], [0.5, "#f9c27c"], [1, "#ee7d5c"]]
RISK_COLOURS = [[0, "#f3f4fd"], [1, "#a48ae6"]]
INK = "#14232f"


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
    form = ".2f" if all(0.1 <= (cell.value or 0) < 100 for cell in values) else ".3g"

    def axis(name: str, levels: list[str | float]) -> Figure:
        return {
            "title": {"text": "" if name == "misdeclaration" else chart_text(str(FIELDS[name]))},  # its labels say it
            "tickvals": list(range(len(levels))),
            "ticktext": ["<br>".join(map(chart_text, wrap(level_text(level), 16))) for level in levels],
            "ticklabelstandoff": 4,
            "showgrid": False,
            "fixedrange": True,
        }

    trace = {
        "type": "heatmap",
        "z": [[cell.value for cell in row] for row in grid],
        "text": [[f"{c.value:{form}}<br>{c.low:{form}}–{c.high:{form}}" for c in row] for row in grid],
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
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
