"""The user → items → attributes path graph of one conversation."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from django.template.defaultfilters import pluralize

from conversations.common import figures
from conversations.common.figures import Figure, Trace
from conversations.dialogue.transcript import Transcript, Turn
from conversations.dialogue.wishes import AttributeWish
from conversations.serving.served import ServedModel
from engine.data import LOW_GRADE

ITEMS_DRAWN = 14  # the rest share one node, so that a long history stays legible
ATTRIBUTES_DRAWN = 12
MARKS = {
    "yes": ("✓ ", figures.GOOD),
    "no": ("✕ ", figures.BAD),
    "unsure": ("? ", figures.UNSURE),
    "asking": ("▸ ", figures.ACCENT),
    "unasked": ("", figures.MUTED),
}


class _Shape(NamedTuple):
    """Where the columns stand, as shares of the width, and how their labels are set."""

    fork: float
    items: float
    attributes: float
    letters: int
    font: int


_WIDE, _NARROW = _Shape(0.13, 0.45, 0.72, 27, 12), _Shape(0.13, 0.48, 0.62, 18, 10)


@dataclass(frozen=True)
class _Node:
    item: int
    attributes: set[int]
    title: str = ""


def path_graph(served: ServedModel, before: Transcript, turn: Turn, analyst: bool) -> Figure:
    """As it stood when the turn was put. With no history, the leading items stand in for the person's own."""
    likings = before.likings
    liked = sorted((item for item in likings if likings[item] > LOW_GRADE), key=lambda item: -likings[item])
    nodes = _nodes(served, liked or [item.id for item in turn.belief.leaders])
    paths = Counter(attribute for node in nodes for attribute in node.attributes)
    verdicts = _verdicts(before) | dict.fromkeys(turn.attributes, "asking")
    asked = list(verdicts)[-2 * ATTRIBUTES_DRAWN :]
    others = [attribute for attribute, _ in paths.most_common(3 * ATTRIBUTES_DRAWN) if attribute not in verdicts]
    attributes = sorted([*asked, *others[: max(ATTRIBUTES_DRAWN - len(asked), 3)]], key=lambda pk: (-paths[pk], pk))

    picked = _representatives(nodes, attributes)
    titles = {card.pk: card.title for card in served.cards([node.item for node in picked])}
    titles |= {item.id: item.text for item in turn.belief.leaders}
    drawn = [replace(node, title=titles.get(node.item, "A deleted item")) for node in picked]
    if rest := [node for node in nodes if node not in picked]:
        drawn.append(_Node(0, set().union(*(node.attributes for node in rest)), f"{len(rest):,} more"))
    marks = {pk: (verdicts.get(pk, "unasked"), served.labels[pk].text, paths[pk]) for pk in attributes}
    drawing = _Drawing("User" if analyst else "You", drawn, marks, has_history=bool(liked))
    source = (
        f"the {len(nodes):,} item{pluralize(len(nodes))} in the history"
        if liked
        else "the leading items (there is no history yet)"
    )
    reading = (
        f"From the person, through {source}, to their attributes. The number counts an attribute’s paths. "
        "Asked ones are marked: ✓ yes, ✕ no, ? not sure, ▸ being asked."
    )
    return Figure("paths", "Path graph", reading, drawing.spec(_WIDE) | {"narrow": drawing.spec(_NARROW)})


def _nodes(served: ServedModel, item_ids: list[int]) -> list[_Node]:
    return [
        _Node(item, {served.attribute_ids[attribute] for attribute in served.graph.attributes_of(row).tolist()})
        for item, row in zip(item_ids, served.id_index.items.rows(item_ids).tolist(), strict=True)
        if row >= 0
    ]


def _verdicts(said: Transcript) -> dict[int, str]:
    wishes = (wish for wish in said.standing_wishes if isinstance(wish, AttributeWish))
    return {wish.attribute: "yes" if wish.wanted else "no" for wish in wishes} | {
        attribute: "unsure" if turn.chosen is None else "yes" if attribute in turn.chosen else "no"
        for turn in said.answered
        for attribute in turn.attributes
    }


def _representatives(nodes: list[_Node], attributes: list[int]) -> list[_Node]:
    """The best liked item of each attribute in turn, placed near their attributes so that few lines cross."""
    by_attribute = ([at for at, node in enumerate(nodes) if attribute in node.attributes] for attribute in attributes)
    in_turn = (at for group in zip_longest(*by_attribute) for at in group if at is not None)
    picked = [nodes[at] for at in list(dict.fromkeys(chain(in_turn, range(len(nodes)))))[:ITEMS_DRAWN]]

    def height(node: _Node) -> float:
        return float(np.mean([at for at, attribute in enumerate(attributes) if attribute in node.attributes] or [99]))

    return sorted(picked, key=height)


@dataclass(frozen=True)
class _Drawing:
    person: str
    nodes: list[_Node]
    marks: dict[int, tuple[str, str, int]]  # each attribute's verdict, name and number of paths
    has_history: bool

    def spec(self, shape: _Shape) -> dict[str, Any]:
        heights, attribute_heights = (
            _spread(len(self.nodes)),
            dict(zip(self.marks, _spread(len(self.marks)), strict=True)),
        )
        stems = [[(shape.fork / 2, 0.5), (shape.fork, y), (shape.items, y)] for y in heights]
        traces = [_lines("history", stems, figures.LINE, dash="solid" if self.has_history else "dot")]
        for verdict, (_, colour) in reversed(MARKS.items()):
            links = [
                [(shape.items, y), (shape.attributes, attribute_heights[attribute])]
                for node, y in zip(self.nodes, heights, strict=True)
                for attribute, mark in self.marks.items()
                if attribute in node.attributes and mark[0] == verdict
            ]
            traces.append(_lines(verdict, links, figures.LINE if verdict == "unasked" else colour))

        tags = [_tag(0, 0.5, self.person, figures.ACCENT, shape) | {"xanchor": "left"}]
        for node, y in zip(self.nodes, heights, strict=True):
            tags.append(_tag(shape.items, y, node.title, figures.INK, shape) | {"xanchor": "right"})
        for (verdict, name, paths), y in zip(self.marks.values(), attribute_heights.values(), strict=True):
            mark, colour = MARKS[verdict]
            tags.append(_tag(shape.attributes, y, mark + name, colour, shape, f" · {paths:,}") | {"xanchor": "left"})
        hidden = {"visible": False, "fixedrange": True}
        layout = {
            "height": 30 * max(len(self.nodes), len(self.marks), 4),
            "showlegend": False,
            "annotations": tags,
            "xaxis": hidden | {"range": [0, 1]},
            "yaxis": hidden | {"range": [1, 0]},
            "margin": dict.fromkeys("lrtb", 1),
        }
        return {"data": traces, "layout": layout}


def _spread(count: int) -> list[float]:
    return [(position + 0.5) / count for position in range(count)]


def _lines(name: str, lines: list[list[tuple[float, float]]], colour: str, dash: str = "solid") -> Trace:
    points = [point for line in lines for point in (*line, (None, None))]
    style = {"color": colour, "width": 1.2, "dash": dash}
    x, y = [x for x, _ in points], [y for _, y in points]
    return figures.line(name, x, y, mode="lines", line=style, opacity=0.65, hoverinfo="skip")


def _tag(x: float, y: float, words: str, colour: str, shape: _Shape, suffix: str = "") -> dict[str, Any]:
    return {
        "x": x,
        "y": y,
        "text": figures.text(words, shape.letters - len(suffix)) + suffix,
        "hovertext": figures.text(words, 200),
        "showarrow": False,
        "font": {"color": colour, "size": shape.font},
        "bgcolor": figures.SURFACE,
        "bordercolor": figures.LINE if colour in (figures.INK, figures.MUTED) else colour,
        "borderpad": 3,
    }
