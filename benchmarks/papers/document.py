from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import plotly.graph_objects as go

from engine.evaluation.metrics import Estimate


class Document:
    """Tables as Markdown, and plots as one page that needs no network."""

    def __init__(self) -> None:
        self.tables: list[str] = []
        self.plots: list[go.Figure] = []

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = (header, ["---"] * len(header), *rows)
        self.tables.append(f"### {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines))

    def curves(self, title: str, x: str, y: str, lines: Mapping[str, Mapping[int, Estimate]]) -> None:
        figure = go.Figure(layout={"title": title, "xaxis_title": x, "yaxis_title": y, "template": "plotly_white"})
        for name, points in lines.items():
            means, margins = zip(*points.values(), strict=True)
            figure.add_scatter(name=name, x=list(points), y=means, error_y={"array": margins, "thickness": 1})
        self.plots.append(figure)

    def bars(self, title: str, y: str, values: Mapping[str, Estimate]) -> None:
        means, margins = zip(*values.values(), strict=True)
        bars = go.Bar(x=list(values), y=means, error_y={"array": margins})
        self.plots.append(go.Figure(bars, {"title": title, "yaxis_title": y, "template": "plotly_white"}))

    def write(self, folder: Path) -> None:
        (folder / "papers.md").write_text("\n".join(self.tables), encoding="utf-8")
        plots = (
            plot.to_html(full_html=False, include_plotlyjs=not at, default_height=450)
            for at, plot in enumerate(self.plots)
        )
        (folder / "papers.html").write_text('<!doctype html><meta charset="utf-8">' + "".join(plots), encoding="utf-8")
