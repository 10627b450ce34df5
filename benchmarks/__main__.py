import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from importlib import import_module
from multiprocessing import get_context
from typing import Any

from benchmarks.datasets import MissingDataError

# Each is a module here with a `run` that yields figures. The quick ones come first.
BENCHMARKS = (
    "quality",
    "opinions",
    "requests",
    "matching",
    "needs",
    "typed_needs",
    "first_day",
    "topics",
    "turn",
    "training",
    "retraining",
    "answers",
    "typed_speed",
    "importing",
    "feeds",
    "dashboard",
    "scale",
    "growth",
    "gpu",
    "faults",
    "papers",
)


def measure(name: str, quiet: bool) -> list[dict[str, Any]]:
    module, out = import_module(f"benchmarks.{name}"), sys.stderr if quiet else sys.stdout
    print(f"\n{name}: {str(module.__doc__).splitlines()[0]}", file=out, flush=True)
    figures = []
    try:
        for figure in module.run():
            print(figure, file=out, flush=True)
            figures.append(asdict(figure) | {"met": figure.met})
    except MissingDataError as error:
        print(f"  Skipped. {error}", file=out, flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser("./run bench", description="Measures RFCR beside its references.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(BENCHMARKS)}")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    if unknown := set(given.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark called {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    results = {}
    for name in given.names or BENCHMARKS:
        # A process each, so that no benchmark inherits another's threads, memory or Django settings.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            results[name] = process.submit(import_module("benchmarks.__main__").measure, name, given.json).result()
    if given.json:
        print(json.dumps(results, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
