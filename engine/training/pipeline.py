from collections.abc import Callable, Iterable
from functools import partial

from scipy.sparse import csr_array

from engine.baselines import ear
from engine.conversation import Kind
from engine.data import Dataset
from engine.model import Model
from engine.parts import embeddings, policies
from engine.parts.base import Part
from engine.parts.qmf import Qmf
from engine.parts.taste import Taste
from engine.registry import parts_needed
from engine.training.baselines import attribute_aware, bandits, collaborative
from engine.training.baselines.policies import deep_q, reinforce
from engine.training.config import Reporter, TrainingConfig
from engine.training.qmf import fit_qmf, train_qmf
from engine.training.run import Run
from engine.training.taste import refit_taste, train_taste
from engine.training.tensors import pick_device

TRAINERS: dict[type[Part], Callable[[Run], Part]] = {
    Taste: train_taste,
    Qmf: train_qmf,
    embeddings.Popularity: collaborative.count_popularity,
    embeddings.Ncf: collaborative.Ncf.train,
    embeddings.Ngcf: collaborative.Ngcf.train,
    embeddings.LightGcn: collaborative.LightGcn.train,
    embeddings.PlainFm: attribute_aware.Fm.train,
    embeddings.EarFm: attribute_aware.MultiTaskFm.train,
    embeddings.Fpan: attribute_aware.Fpan.train,
    policies.EarPolicy: partial(reinforce, strategy=ear.Ear),
    policies.EarFacetPolicy: partial(reinforce, strategy=ear.Ear, style=Kind.CHOICE),
    policies.CrmPolicy: partial(reinforce, strategy=ear.Crm),
    policies.FpanPolicy: partial(reinforce, strategy=ear.Fpan),
    policies.ScprPolicy: partial(deep_q, strategy=ear.Scpr),
    policies.SplitBandit: bandits.train_split_bandit,
    policies.AttributeArms: bandits.attribute_arms,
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
    return Model(run.train.graph, run.parts(parts_needed(strategies)))


def model_to_serve(run: Run, strategies: Iterable[str], everything: csr_array) -> Model:
    """Like `model_for`, but trained on all these ratings wherever a part allows it."""
    parts = (REFITS[kind](run, everything) if kind in REFITS else run.part(kind) for kind in parts_needed(strategies))
    return Model(run.train.graph, parts)
