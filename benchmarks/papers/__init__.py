"""The experiments of the RFCR paper and the EAR poster. The first run takes most of an hour, and resumes if stopped."""

from collections.abc import Iterator

import torch
from threadpoolctl import threadpool_limits

from benchmarks.papers import ear_poster, rfcr_paper
from benchmarks.papers.document import Document
from benchmarks.papers.lab import RESULTS
from benchmarks.report import Figure


def run() -> Iterator[Figure]:
    threadpool_limits(1)
    torch.set_num_threads(1)
    document = Document()
    yield from ear_poster.reproduce(document)
    yield from rfcr_paper.reproduce(document)
    document.write(RESULTS)
    yield Figure(
        "Tables and plots written", len(document.tables) + len(document.plots), f"{RESULTS}/papers.md and papers.html"
    )
