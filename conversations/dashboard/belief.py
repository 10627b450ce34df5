"""Figures of one conversation's belief, drawn from the snapshots that its turns store."""

from collections.abc import Mapping
from typing import Any

from conversations.catalog.presenting import Card, title_of
from conversations.common import figures
from conversations.common.figures import Figure
from conversations.dialogue.models import Turn

LINES_DRAWN = 6


def leading_items(turns: list[Turn], at: Turn, cards: Mapping[int, Card]) -> Figure:
    """The items that lead at one turn, followed through all turns."""
    shares = [dict(zip(turn.snapshot["leaders"], turn.snapshot["shares"], strict=True)) for turn in turns]
    traces = [
        figures.line(_title(cards, item), _numbers(turns), [share.get(item) for share in shares])
        for item in at.snapshot["leaders"][:LINES_DRAWN]
    ]
    return figures.figure(
        "belief",
        "Leading items",
        "The chance that each is the one wanted, as each turn began. A gap means that it was outside the top ten.",
        traces,
        height=380,
        showlegend=True,
        yaxis=figures.axis(tickformat=".1~%", rangemode="tozero"),
        **_turn_axis(turns, at),
    )


def uncertainty(turns: list[Turn], at: Turn, plain: bool) -> Figure:
    trace = figures.line("bits", _numbers(turns), [turn.snapshot["entropy"] for turn in turns])
    return figures.figure(
        "entropy",
        "Uncertainty" if plain else "Entropy",
        "How unsure the recommender still is. A question that splits the possibilities evenly lowers it by one.",
        [trace],
        height=220,
        yaxis=figures.axis("" if plain else "Bits", rangemode="tozero"),
        **_turn_axis(turns, at),
    )


def candidates(turns: list[Turn], at: Turn) -> Figure:
    counts = [turn.snapshot["candidates"] for turn in turns]
    trace = figures.bars(
        "items", _numbers(turns), counts, texttemplate="%{y:,}", textposition="outside", cliponaxis=False
    )
    return figures.figure(
        "candidates",
        "Candidates left",
        "Items on offer that fit every answer so far.",
        [trace],
        height=220,
        yaxis=figures.axis(visible=False, range=[0, 1.15 * max(*counts, 1)]),
        **_turn_axis(turns, at),
    )


def rank_movement(turns: list[Turn], at: Turn, ranks: dict[int, list[int | None]], cards: Mapping[int, Card]) -> Figure:
    lowest = max((rank for own in ranks.values() for rank in own if rank), default=10)
    ticks = [tick for tick in (1, 3, 10, 30, 100, 300, 1000, 3000, 10**4, 10**5, 10**6) if tick <= 3 * lowest]
    return figures.figure(
        "ranks",
        "How the final items rose",
        "Each item of the last list, and its rank as each turn began. Higher is better.",
        [figures.line(_title(cards, item), _numbers(turns), own) for item, own in ranks.items()],
        height=440,
        showlegend=True,
        yaxis=figures.axis("Rank", type="log", autorange="reversed", tickvals=ticks),
        **_turn_axis(turns, at),
    )


def _title(cards: Mapping[int, Card], item: int) -> str:
    title = title_of(cards, item)
    return title if len(title) <= 28 else title[:27].rstrip() + "…"


def _numbers(turns: list[Turn]) -> list[int]:
    return list(range(1, len(turns) + 1))


def _turn_axis(turns: list[Turn], at: Turn) -> dict[str, Any]:
    """With a band over the turn that is being looked at."""
    position = turns.index(at) + 1
    band = {"type": "rect", "x0": position - 0.4, "x1": position + 0.4, "y0": 0, "y1": 1, "yref": "paper"}
    return {
        "xaxis": figures.axis("Turn", dtick=1 + len(turns) // 20, range=[0.5, len(turns) + 0.5], showgrid=False),
        "shapes": [band | {"fillcolor": figures.ACCENT, "opacity": 0.1, "line": {"width": 0}, "layer": "below"}],
    }
