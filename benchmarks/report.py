import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measured number, with what it is compared to and the target that it is held to."""

    name: str
    value: float
    beside: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        if self.at_least is None and self.at_most is None:
            return None
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        target = (
            f"≥ {self.at_least:.4g}"
            if self.at_least is not None
            else f"≤ {self.at_most:g}"
            if self.at_most is not None
            else ""
        )
        verdict = {None: "", True: "met", False: "MISSED"}[self.met]
        return f"  {self.name:<66}{self.value:>9.4g}  {target:<9}{verdict:<8}{self.beside}".rstrip()


def growth(small: dict[str, float], large: dict[str, float]) -> Iterator[Figure]:
    """Of each measure, with ten times the data."""
    for name, value in large.items():
        yield Figure(f"{name}: growth", value / small[name], f"{value:.4g} against {small[name]:.4g}", at_most=12)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
