"""A chain as a Sankey diagram, and as the rows of its table."""

import textwrap
from collections import Counter
from typing import Any

from django.utils.translation import gettext as _

from cases.graph.chains import Link, event_term
from graphs.ontology.relations import Relation
from graphs.sources.models import Document
from portal.web.charts import chart_text
from portal.web.wording import say

MOST_BANDS = 70
MOST_SOURCES = 5
KNOWN, REPORTED = "rgba(132, 150, 166, 0.28)", "rgba(10, 126, 160, 0.5)"


def event_label(name: str) -> str:
    term = event_term(name)
    return name if term is name else say(term)


def _wrapped(label: str) -> str:
    lines = textwrap.wrap(label, 14 if label.isascii() else 8, max_lines=3, placeholder="…")
    return "<br>".join(map(chart_text, lines))


def chain_figure(starts: list[str], links: list[Link]) -> dict[str, Any]:
    """A Sankey cannot turn back, so a link to an earlier event is left to the table."""
    order = {event: index for index, event in enumerate(dict.fromkeys([*starts, *(link.effect for link in links)]))}
    bands = [link for link in links if order[link.cause] < order[link.effect]][:MOST_BANDS]
    events = list(dict.fromkeys(end for link in bands for end in (link.cause, link.effect)))
    derivative = {link.effect for link in bands if link.relation is Relation.DERIVATIVE}
    colours = [
        "var(--bad)" if event in starts else "var(--series-4)" if event in derivative else "var(--series-2)"
        for event in events
    ]
    trace = {
        "type": "sankey",
        "textfont": {"shadow": "none", "size": 13},
        "node": {
            "label": [_wrapped(event_label(event)) for event in events],
            **{"color": colours, "pad": 14, "thickness": 12, "line": {"width": 0}, "align": "left"},
            "hovertemplate": "%{label}<extra></extra>",
        },
        "link": {
            "source": [events.index(link.cause) for link in bands],
            "target": [events.index(link.effect) for link in bands],
            "value": [1 + len(link.reports) for link in bands],
            "color": [REPORTED if link.reports else KNOWN for link in bands],
            "label": [_("Approved reports: %(count)s") % {"count": len(link.reports)} for link in bands],
            "hovertemplate": "%{source.label} → %{target.label}<br>%{label}<extra></extra>",
        },
    }
    widest = max(Counter(depth for depth, _effect in {(link.depth, link.effect) for link in bands}).values(), default=0)
    return {"data": [trace], "layout": {"height": max(384, 44 * widest + 60), "margin": {"l": 4, "r": 4, "b": 16}}}


def chain_rows(links: list[Link]) -> list[dict[str, Any]]:
    shown = {document for link in links for document in list(link.reports)[:MOST_SOURCES]}
    names = dict(Document.objects.filter(pk__in=shown).values_list("id", "name"))
    return [
        {
            "link": link,
            "cause": event_label(link.cause),
            "effect": event_label(link.effect),
            "sources": [(names[document], fact) for document, fact in list(link.reports.items())[:MOST_SOURCES]],
        }
        for link in links
    ]
