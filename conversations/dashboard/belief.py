"""Figures of one conversation's belief, drawn from the snapshots that its turns store."""

from typing import Any

from conversations.common import figures
from conversations.common.figures import Figure
from conversations.dialogue.events import Belief
from conversations.dialogue.transcript import Turn

LINES_DRAWN = 6


def leading_items(turns: list[Turn], at: Turn) -> Figure:
    """The items that lead at one turn, followed through all turns. A strategy that has no chances shows ranks."""
    standings = [_standings(turn.belief) for turn in turns]
    traces = [
        figures.line(_short(item.text), _numbers(turns), [standing.get(item.id) for standing in standings])
        for item in at.belief.leaders[:LINES_DRAWN]
    ]
    if at.belief.chances is None:
        measure, axis = "The rank of each", figures.axis("Rank", autorange="reversed", dtick=1)
    else:
        measure, axis = "The chance that each is the one wanted", figures.axis(tickformat=".1~%", rangemode="tozero")
    reading = f"{measure}, as each turn began. A gap means that it was outside the top ten."
    return figures.figure(
        "belief", "Leading items", reading, traces, height=380, showlegend=True, yaxis=axis, **_turn_axis(turns, at)
    )


def uncertainty(turns: list[Turn], at: Turn, plain: bool) -> Figure:
    trace = figures.line("bits", _numbers(turns), [turn.belief.entropy for turn in turns])
    among = "" if at.belief.chances is not None else ", counted as a blind pick among the items that fit every answer"
    return figures.figure(
        "entropy",
        "Uncertainty" if plain else "Entropy",
        f"How unsure the recommender still is{among}. An even split of the possibilities lowers it by one.",
        [trace],
        height=220,
        yaxis=figures.axis("" if plain else "Bits", rangemode="tozero"),
        **_turn_axis(turns, at),
    )


def candidates(turns: list[Turn], at: Turn) -> Figure:
    counts = [turn.belief.candidates for turn in turns]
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


def rank_movement(turns: list[Turn], at: Turn, ranks: dict[int, list[int | None]]) -> Figure:
    lowest = max((rank for by_turn in ranks.values() for rank in by_turn if rank), default=10)
    ticks = [tick for tick in (1, 3, 10, 30, 100, 300, 1000, 3000, 10**4, 10**5, 10**6) if tick <= 3 * lowest]
    return figures.figure(
        "ranks",
        "How the final items rose",
        "Each item of the last list, and its rank as each turn began. Higher is better.",
        [
            figures.line(_short(turns[-1].shown[item].title), _numbers(turns), by_turn)
            for item, by_turn in ranks.items()
        ],
        height=440,
        showlegend=True,
        yaxis=figures.axis("Rank", type="log", autorange="reversed", tickvals=ticks),
        **_turn_axis(turns, at),
    )


def _standings(belief: Belief) -> dict[int, float]:
    values = belief.chances or range(1, len(belief.leaders) + 1)
    return {item.id: value for item, value in zip(belief.leaders, values, strict=True)}


def _short(title: str) -> str:
    return title if len(title) <= 28 else title[:27].rstrip() + "…"


def _numbers(turns: list[Turn]) -> list[int]:
    return [turn.number for turn in turns]


def _turn_axis(turns: list[Turn], at: Turn) -> dict[str, Any]:
    """With a band over the turn that is being looked at."""
    band = {"type": "rect", "x0": at.number - 0.4, "x1": at.number + 0.4, "y0": 0, "y1": 1, "yref": "paper"}
    span = [turns[0].number - 0.5, turns[-1].number + 0.5]
    return {
        "xaxis": figures.axis("Turn", dtick=1 + len(turns) // 20, range=span, showgrid=False),
        "shapes": [band | {"fillcolor": figures.ACCENT, "opacity": 0.1, "line": {"width": 0}, "layer": "below"}],
    }
