"""Plotly figures as plain data. static/figures.js draws them, and fills in the colours of the light or dark theme."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Trace = dict[str, Any]

# Resolved by the page from its style sheet.
INK, MUTED, SURFACE, LINE = "var(--ink)", "var(--muted)", "var(--surface)", "var(--line-strong)"
ACCENT, GOOD, BAD, UNSURE = "var(--accent)", "var(--good)", "var(--bad)", "var(--warn)"


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    reading: str  # one line on how to read it
    spec: dict[str, Any]

    @property
    def is_blank(self) -> bool:
        return not any(y for trace in self.spec["data"] for y in trace["y"])

    def header(self) -> list[str]:
        return ["Series", self.spec["layout"].get("xaxis", {}).get("title", {}).get("text", ""), "Value"]

    def points(self) -> list[tuple[str, Any, Any]]:
        return [
            (html.unescape(trace["name"]), *point)
            for trace in self.spec["data"]
            for point in zip(trace["x"], trace["y"], strict=True)
        ]


def figure(name: str, title: str, reading: str, traces: Sequence[Trace], height: int = 280, **layout: Any) -> Figure:
    layout = {"height": height, "showlegend": len(traces) > 1} | layout
    return Figure(name, title, reading, {"data": list(traces), "layout": layout})


def line(name: str, x: Sequence[Any], y: Sequence[Any], **style: Any) -> Trace:
    return {"type": "scatter", "mode": "lines+markers", "name": text(name), "x": list(x), "y": list(y)} | style


def bars(name: str, x: Sequence[Any], y: Sequence[Any], **style: Any) -> Trace:
    return {"type": "bar", "name": text(name), "x": list(x), "y": list(y), "opacity": 0.8} | style


def axis(title: str = "", **style: Any) -> dict[str, Any]:
    return {"title": {"text": title}} | style


def count_axis(highest: int) -> dict[str, Any]:
    """From zero, with no ticks at fractions."""
    return axis(rangemode="tozero", tickformat=",d", dtick=1 if highest < 6 else None)


def intervals(margins: Sequence[float]) -> dict[str, Any]:
    return {"array": list(margins), "thickness": 1.2, "width": 4, "color": INK}


def text(words: str, length: int = 60) -> str:
    """Plotly reads tags in its labels, and users' text must stay text."""
    return html.escape(words if len(words) <= length else words[: length - 1].rstrip() + "…", quote=False)
