"""RFCR's ablations and bandit variants, and the two baselines that share its online update."""

import numpy as np

from engine.answering import information
from engine.arrays import Floats, Mask, normalised, padded
from engine.conversation import LIST_LENGTH, Move, Stage
from engine.questions import best_question
from engine.rfcr.bandits import AttributeArms, SplitBandit
from engine.rfcr.qmf import Qmf
from engine.rfcr.strategy import Rfcr

LOCAL_SHARES = (0.2, 0.4, 0.6, 0.8)  # LinUCB's arms: Q1 as a share of Q
THOMPSON_NOISE = 0.1


class _Drawing(Rfcr):
    def _random_question(self, row: int, stage: Stage) -> Move | None:
        draws = np.where(self._unasked[row], self._random(row).random(self.graph.attribute_count), -np.inf)
        return best_question(draws, stage, "It was drawn at random: the worths are the draws.")


class RandomLocal(_Drawing):
    name = "rfcr-r-l"

    def local_question(self, row: int) -> Move | None:
        return self._random_question(row, Stage.LQS)


class RandomGlobal(_Drawing):
    name = "rfcr-r-g"

    def global_question(self, row: int) -> Move | None:
        return self._random_question(row, Stage.GQS)


class WithoutLocal(Rfcr):
    name = "rfcr-w-l"

    def planned_local_questions(self, row: int) -> int:
        return 0


class WithoutGlobal(Rfcr):
    """Someone with no paths left is still asked global questions, rather than none."""

    name = "rfcr-w-g"

    def planned_local_questions(self, row: int) -> int:
        return self.settings.questions


class LinUcb(Rfcr):
    name = "rfcr-linucb"
    needs = (Qmf, SplitBandit)

    def planned_local_questions(self, row: int) -> int:
        rewards = self.model[SplitBandit].coefficients @ bandit_context(self.qmf, self.openings[row].user)
        return round(LOCAL_SHARES[int(rewards.argmax())] * self.settings.questions)


def bandit_context(qmf: Qmf, user: int | None) -> Floats:
    """The user's embedding, of unit length, and a constant."""
    vector = np.zeros(len(qmf.p)) if user is None else qmf.users[user]
    return np.append(vector / max(float(np.linalg.norm(vector)), 1e-9), 1)


class ConTs(Rfcr):
    """Thompson sampling picks every attribute. The two sub-sessions and their fusion stay."""

    name = "rfcr-conts"
    needs = (Qmf, AttributeArms)

    def local_question(self, row: int) -> Move | None:
        return self._sampled_question(row, Stage.LQS)

    def global_question(self, row: int) -> Move | None:
        return self._sampled_question(row, Stage.GQS)

    def _sampled_question(self, row: int, stage: Stage) -> Move | None:
        arms, random = self.model[AttributeArms].vectors, self._random(row)
        rewards = {
            attribute: attribute in chosen
            for move, chosen in self.transcripts[row]
            for attribute in move.attributes
            if chosen is not None and attribute < len(arms)
        }
        # A draw from the prior, moved by noisy rewards, is a draw from the posterior, with no D × D matrix.
        draw = bandit_context(self.qmf, self.openings[row].user)[:-1] + random.normal(0, THOMPSON_NOISE, arms.shape[1])
        seen, noisy = arms[list(rewards)], random.normal(np.array(list(rewards.values()), float), THOMPSON_NOISE)
        draw += np.linalg.solve(seen @ seen.T + np.eye(len(seen)), noisy - seen @ draw) @ seen
        expected = padded(arms @ draw.astype(np.float32), self.graph.attribute_count)
        worth = np.where(self._unasked[row], expected, -np.inf)
        return best_question(worth, stage, "A draw from the bandit’s posterior gave it the highest expected reward.")


class Qrec(WithoutLocal):
    name = "qrec"

    def initial_ranking(self, row: int) -> Floats:
        factors = self.global_[row]
        return factors.items_times(self.qmf.p * factors.user)


class MaxEntropy(WithoutLocal):
    name = "max-entropy"

    def global_question(self, row: int) -> Move | None:
        remaining = self.remaining(row)
        if self._may_list_early(row) and self._random(row).random() * remaining.sum() < LIST_LENGTH:
            return None
        bits = information(self.graph.totals(normalised(remaining.astype(np.float32))), 0)
        worth = np.where(self._unasked[row], bits, -np.inf)
        return best_question(worth, Stage.GQS, "It split the remaining items most evenly. Worth is in bits.")

    def remaining(self, row: int) -> Mask:
        fitting: Mask = self._eligible[row] & (self._violations[row] == 0)
        return fitting

    def scores(self, row: int) -> Floats:
        """The RFCR paper ranks all items by Eq. 5; the multi-round papers list only candidates."""
        scores = super().scores(row)
        return scores - (np.ptp(scores) + 1) * ~self.remaining(row) if self._may_list_early(row) else scores
