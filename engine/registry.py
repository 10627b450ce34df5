from collections.abc import Iterable

from engine.collaborative import strategies as silent
from engine.ear import estimation
from engine.ear import strategies as ear
from engine.errors import EngineError
from engine.part import Part
from engine.rfcr import variants
from engine.rfcr.strategy import Rfcr
from engine.rfcr_plus.strategy import RfcrPlus
from engine.strategy import Strategy

DEFAULT_STRATEGY = RfcrPlus.name

STRATEGIES: dict[str, type[Strategy]] = {
    strategy.name: strategy
    for strategy in (
        RfcrPlus,
        Rfcr,
        variants.RandomLocal,
        variants.RandomGlobal,
        variants.WithoutLocal,
        variants.WithoutGlobal,
        variants.LinUcb,
        variants.ConTs,
        variants.MaxEntropy,
        variants.Qrec,
        ear.Ear,
        ear.Crm,
        estimation.AbsGreedy,
        ear.Scpr,
        ear.Fpan,
        silent.Popular,
        silent.OfflineQmf,
        silent.Ncf,
        silent.Ngcf,
        silent.LightGcn,
    )
}


def strategy_named(name: str) -> type[Strategy]:
    if name not in STRATEGIES:
        raise EngineError(f"There is no strategy called {name!r}. Choose from: {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]


def parts_needed(strategies: Iterable[str]) -> list[type[Part]]:
    return list(dict.fromkeys(kind for name in strategies for kind in strategy_named(name).needs))
