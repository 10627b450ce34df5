from collections.abc import Iterable

from engine.baselines import ear, estimation, silent, variants
from engine.errors import EngineError
from engine.parts.base import Part
from engine.strategies.base import Strategy
from engine.strategies.rfcr import Rfcr
from engine.strategies.rfcr_plus import RfcrPlus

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
