"""Evaluations' results, as a table and as figures."""

from collections import defaultdict
from typing import Any, NamedTuple

from conversations.catalog.models import QuestionStyle
from conversations.common import figures
from conversations.common.figures import Figure
from conversations.dashboard.tables import Cell, Table, number, with_margin, words
from conversations.experiments.models import Evaluation
from conversations.experiments.plan import Plan, Protocol
from engine.evaluation.metrics import Estimate

Result = dict[str, Any]

_METRIC_ORDER = [
    "hit@10",
    "recall@10",
    "map@10",
    "mrr",
    "ndcg@10",
    "sr@5",
    "sr@10",
    "sr@15",
    "average_turns",
    "needs_met",
]
_STYLES = {QuestionStyle.CHOICE.value: " with screens", QuestionStyle.AUTO.value: " with any form of question"}
_READINGS = {
    "needs_met": "The share of the top five items that meet all of a shopper’s needs.",
    "hit@10": "How often the wanted item was in the list.",
    "ndcg@10": "How well the list matches everything that the user went on to rate: long-term taste.",
    "sr@15": "How often the wanted item was found within 15 turns.",
    "average_turns": "Turns until it was found, with 15 for a failure. Lower is better.",
}


class _Varied(NamedTuple):
    """The setting along which a plan's results form a curve."""

    key: str
    label: str


def table_and_figures(results: dict[Evaluation, list[Result]]) -> dict[str, Any]:
    """The evaluations must be of one protocol."""
    rows = [(evaluation, result) for evaluation, measured in results.items() for result in measured]
    if not rows:
        return {}
    plan = Plan(**rows[0][0].plan)
    varied = _varied(plan)
    plotted = [metric for metric in (plan.headline, "ndcg@10", "average_turns") if metric in rows[0][1]["metrics"]]
    return {
        "table": _table(rows, varied),
        "figures": [_figure(metric, rows, varied, named=len(results) > 1) for metric in plotted],
    }


def _varied(plan: Plan) -> _Varied | None:
    if plan.sweep:
        return _Varied("local_questions", "Q1")
    return None if plan.protocol == Protocol.MULTI_ROUND else _Varied("questions", "Questions")


def _table(rows: list[tuple[Evaluation, Result]], varied: _Varied | None) -> Table:
    metrics = sorted(rows[0][1]["metrics"], key=_METRIC_ORDER.index)
    header = ["No.", "Strategy", *([varied.label] if varied else []), "Wrong answers", "Sample"]
    header += [name for metric in metrics for name in (metric, "± 95%")]
    cells = [
        [
            number(evaluation.pk),
            words(_method(evaluation, result)),
            *([number(result[varied.key])] if varied else []),
            Cell(result["noise"], _noise(result), numeric=True),
            number(result["conversations"]),
            *(cell for metric in metrics for cell in with_margin(Estimate(*result["metrics"][metric]))),
        ]
        for evaluation, result in rows
    ]
    reading = "Each figure is followed by the margin of its 95% interval, which counts users, not conversations."
    origins = dict.fromkeys(result["second_opinion"] for _, result in rows if "second_opinion" in result)
    return Table("results", "Results", " ".join([reading, *origins]), header, cells)


def _figure(metric: str, rows: list[tuple[Evaluation, Result]], varied: _Varied | None, named: bool) -> Figure:
    series = defaultdict(list)
    for evaluation, result in rows:
        name = _method(evaluation, result)
        name += f", {_noise(result)} wrong" if result["noise"] else ""
        name += f" ({evaluation.pk})" if named else ""
        series[name].append((result[varied.key] if varied else name, *result["metrics"][metric]))
    is_curve = any(len(points) > 1 for points in series.values())
    draw, traces = figures.line if is_curve else figures.bars, []
    for name, points in series.items():
        x, means, margins = zip(*points, strict=True)
        traces.append(draw(name, x if is_curve else [name], means, error_y=figures.intervals(margins)))
    reading = f"{_READINGS[metric]} Whiskers are 95% intervals."
    x_axis = figures.axis(varied.label, dtick=1) if is_curve and varied else {}
    return figures.figure(
        metric, metric, reading, traces, 360, showlegend=is_curve, xaxis=x_axis, yaxis=figures.axis(rangemode="tozero")
    )


def _method(evaluation: Evaluation, result: Result) -> str:
    return f"{result['strategy']}{_STYLES.get(evaluation.plan['style'], '')}"


def _noise(result: Result) -> str:
    return f"{100 * result['noise']:g}%"
