import numpy as np

from engine.evaluation.protocols import Simulation
from engine.evaluation.split import sample_pairs
from engine.model import Model
from engine.rfcr.bandits import AttributeArms, SplitBandit
from engine.rfcr.qmf import Qmf
from engine.rfcr.strategy import Rfcr
from engine.rfcr.variants import LOCAL_SHARES, bandit_context
from engine.settings import Settings
from engine.training.config import Step
from engine.training.run import Run

EXPLORATION = 0.2  # LinUCB's α, for rewards of about 0.1


def train_split_bandit(run: Run) -> SplitBandit:
    """Disjoint LinUCB, rewarded with the NDCG of one validation conversation at a time."""
    qmf, random = run.part(Qmf), np.random.default_rng(run.config.seed)
    pairs = random.permutation(sample_pairs(run.validation, run.config.policy.bandit_episodes))
    inverses = np.tile(np.eye(len(qmf.p) + 1), (len(LOCAL_SHARES), 1, 1))
    totals, earned = np.zeros(inverses.shape[:2]), 0.0
    for number, pair in enumerate(pairs, 1):
        context = bandit_context(qmf, pair[0])
        spread = inverses @ context
        arm = int(((spread * totals).sum(axis=1) + EXPLORATION * np.sqrt(spread @ context)).argmax())
        settings = Settings(local_questions=round(LOCAL_SHARES[arm] * Settings.questions))
        simulation = Simulation(run.train.ratings, run.validation, pair[None])
        [reward] = simulation.run(Rfcr, Model(run.train.graph, [qmf]), settings)["ndcg@10"]
        inverses[arm] -= np.outer(spread[arm], spread[arm]) / (1 + spread[arm] @ context)
        totals[arm] += reward * context
        earned += reward
        run.report(Step(SplitBandit.name, number, len(pairs), 1 - earned / number))
    return SplitBandit((inverses @ totals[..., None])[..., 0])


def attribute_arms(run: Run) -> AttributeArms:
    qmf = run.part(Qmf)
    sums = run.train.graph.by_attribute @ (qmf.items * qmf.p)
    return AttributeArms(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9))
