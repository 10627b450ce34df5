"""Trains the parts that some strategies need."""

from collections.abc import Callable, Iterable
from functools import partial

from scipy.sparse import csr_array

from engine.collaborative.embeddings import LightGcnVectors, NcfVectors, NgcfVectors, Popularity
from engine.collaborative.training.models import LightGcnTrainer, NcfTrainer, NgcfTrainer, count_popularity
from engine.conversation import Style
from engine.data import Dataset
from engine.ear import policies
from engine.ear.embeddings import EarFm, FpanVectors, PlainFm
from engine.ear.strategies import Crm, Ear, Fpan, Scpr
from engine.ear.training.estimators import FmTrainer, FpanTrainer, MultiTaskFmTrainer
from engine.ear.training.policies import deep_q, reinforce
from engine.model import Model
from engine.part import Part
from engine.registry import parts_needed
from engine.rfcr.bandits import AttributeArms, SplitBandit
from engine.rfcr.qmf import Qmf
from engine.rfcr.training.bandits import attribute_arms, train_split_bandit
from engine.rfcr.training.qmf import fit_qmf, train_qmf
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.precedents import Precedents
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training.opinions import train_opinions
from engine.rfcr_plus.training.precedents import train_precedents
from engine.rfcr_plus.training.taste import refit_taste, train_taste
from engine.training.config import Reporter, TrainingConfig
from engine.training.run import Run
from engine.training.tensors import pick_device

TRAINERS: dict[type[Part], Callable[[Run], Part]] = {
    Taste: train_taste,
    Opinions: train_opinions,
    Precedents: train_precedents,
    Qmf: train_qmf,
    SplitBandit: train_split_bandit,
    AttributeArms: attribute_arms,
    Popularity: count_popularity,
    NcfVectors: NcfTrainer.train,
    NgcfVectors: NgcfTrainer.train,
    LightGcnVectors: LightGcnTrainer.train,
    PlainFm: FmTrainer.train,
    EarFm: MultiTaskFmTrainer.train,
    FpanVectors: FpanTrainer.train,
    policies.EarPolicy: partial(reinforce, strategy=Ear),
    policies.EarFacetPolicy: partial(reinforce, strategy=Ear, style=Style.CHOICE),
    policies.CrmPolicy: partial(reinforce, strategy=Crm),
    policies.FpanPolicy: partial(reinforce, strategy=Fpan),
    policies.ScprPolicy: partial(deep_q, strategy=Scpr),
}
# Parts that can take in the validation ratings too, once those have served their purpose.
REFITS: dict[type[Part], Callable[[Run, csr_array], Part]] = {Taste: refit_taste, Qmf: fit_qmf}


def start(
    train: Dataset,
    validation: csr_array,
    config: TrainingConfig | None = None,
    device: str = "auto",
    report: Reporter = lambda step: None,
) -> Run:
    return Run(train, validation, config or TrainingConfig(), pick_device(device), report, TRAINERS)


def model_for(run: Run, strategies: Iterable[str]) -> Model:
    """Trains what these strategies need, and nothing else."""
    return Model(run.train.graph, run.parts(parts_needed(strategies)), run.batches)


def model_to_serve(run: Run, strategies: Iterable[str], everything: csr_array) -> Model:
    """Like `model_for`, but trained on all these ratings wherever a part allows it."""
    return Model(run.train.graph, (part_to_serve(run, kind, everything) for kind in parts_needed(strategies)))


def part_to_serve(run: Run, kind: type[Part], everything: csr_array) -> Part:
    return REFITS[kind](run, everything) if kind in REFITS else run.part(kind)
