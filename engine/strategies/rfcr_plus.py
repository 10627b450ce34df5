"""`rfcr-plus`: the paper's stages, with a calibrated prior and a Bayesian belief."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from engine.arrays import Floats, Indices, Mask, binary_entropy, softmax, top
from engine.claims import Claim
from engine.conversation import LIST_LENGTH, Kind, Move, Opening, Settings, Stage
from engine.data import History
from engine.model import Model
from engine.parts.taste import Taste
from engine.strategies.base import Strategy
from engine.strategies.imputation import Imputation
from engine.strategies.lookahead import HORIZON, hit_chances, room_after
from engine.strategies.prior import Prior, Priors
from engine.strategies.screens import best_screen
from engine.strategies.search import VARIANT_SHARE, best_question, information, undecided

LOCAL_POOL = 20  # LQS chooses among this many attributes, those with most paths from the user
LOCAL_SHARE = 0.7  # and gives way to GQS when the best of them tells less than this share of what GQS would
WORTH_A_LIST = 0.4  # the belief in the top ten at which a further list beats a further question
ALL_BUT_CERTAIN = 0.95  # the same before the first list, which people expect to be good
TIE_BREAK = 0.01  # of a bit, beside the chance of a hit
REASONS = 2


class RfcrPlus(Strategy):
    name = "rfcr-plus"
    needs = (Taste,)
    styles = (Kind.YES_NO, Kind.CHOICE)

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        super().__init__(model, settings, openings)
        priors = model.derived(Priors, Taste)

        @cache
        def know(history: History) -> tuple[Prior, Floats, Indices]:
            paths = self.graph.path_counts(history.liked.items)
            pool = top(np.where(self.graph.askable & (paths > 0), paths, -np.inf), LOCAL_POOL)
            prior = Prior(priors, history)
            return prior, prior.logits(), pool

        self._priors, self._prior_logits, self._local_pools = zip(
            *(know(opening.history) for opening in openings), strict=True
        )
        self._logits = list(self._prior_logits)  # and what answers say beyond the count of misses
        self._log_odds_of_a_miss = np.float32(np.log(settings.error_rate / (1 - settings.error_rate)))
        self._beliefs: dict[int, Floats] = {}

    def _changed(self, row: int) -> None:
        super()._changed(row)
        self._beliefs.pop(row, None)

    def learn(self, row: int, move: Move, claim: Claim, missed: Mask) -> None:
        if move.kind == Kind.NAMED:
            self._logits[row] = self._logits[row] + self._log_chances_of_naming(claim)
        if self.settings.missing_rate:
            self._logits[row] = self._logits[row] + claim.weight * self._relief(claim, missed)

    def _log_chances_of_naming(self, claim: Claim) -> Floats:
        """Who wants a film of n genres names a given one of them one time in n. Sizes and colours are no such pick."""
        log_chances = np.zeros(self.graph.item_count, np.float32)
        for attribute in claim.attributes:
            if not self.graph.variants[attribute]:
                log_chances[self.graph.items_with(attribute)] = -np.log(self.graph.facet_sizes(attribute))
        # Lacking what was named counts as two misses, so having it among many must never count as more than one.
        floored: Floats = np.maximum(log_chances, self._log_odds_of_a_miss)
        return floored

    def _relief(self, claim: Claim, missed: Mask) -> Floats:
        """Where attributes may be missing, a yes counts less against an item that probably has the attribute anyway."""
        imputation = self.model.derived(Imputation, Taste)
        rate, error = self.settings.missing_rate, self.settings.error_rate
        unlisted = np.minimum(np.sum([imputation.chances(one, rate) for one in claim.attributes], axis=0), 1 - error)
        relief: Floats = (
            (np.log(np.maximum(unlisted, error) / (1 - error)) - self._log_odds_of_a_miss) * missed
            if claim.wanted
            else np.log1p(-unlisted) * ~missed
        )
        return relief

    def belief(self, row: int) -> Floats:
        if row not in self._beliefs:
            self._beliefs[row] = softmax(self._logits[row] + self._log_odds_of_a_miss * self.misses[row])
        return self._beliefs[row]

    def prior(self, row: int) -> Floats:
        return softmax(np.where(self.misses[row] < np.inf, self._prior_logits[row], -np.inf))

    def scores(self, row: int) -> Floats:
        """Fusion: what is wanted now, plus long-term taste, which counts for more the longer the history is."""
        weight = self.settings.taste_weight * self._priors[row].relative_length
        return (self.belief(row) + weight * self.prior(row)) / (1 + weight) if weight else self.belief(row)

    def reasons(self, row: int, items: Indices) -> list[Indices]:
        prior: Prior = self._priors[row]
        return prior.reasons(items, REASONS)

    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        beliefs = np.array([self.belief(row) for row in rows])
        bits = information(self.graph.totals(beliefs), self.settings.error_rate)
        bits[:, self.graph.variants] *= VARIANT_SHARE
        worth = np.where(self.unasked[rows] & undecided(self.graph, self.misses[rows]), bits, -np.inf)
        return [
            None if self._ready_to_list(row, worth[position]) else self._question(row, worth[position])
            for position, row in enumerate(rows)
        ]

    def _ready_to_list(self, row: int, worth: Floats) -> bool:
        leading = self.belief(row)[self.rank(row).items]
        if not self.may_list_early(row):
            # Ten items are most of a small catalogue, where questions still decide which come first.
            shortlist = min(LIST_LENGTH, 1 + self.graph.offer_count // 8)
            return bool(leading[:shortlist].sum() >= ALL_BUT_CERTAIN)
        in_list = leading.sum(keepdims=True)
        return bool(in_list >= WORTH_A_LIST or binary_entropy(in_list) >= worth.max(initial=-np.inf))

    def _question(self, row: int, worth: Floats) -> Move | None:
        stage = Stage.GQS
        if self._in_local_stage(row):
            local = np.full_like(worth, -np.inf)
            local[self._local_pools[row]] = worth[self._local_pools[row]]
            if local.max(initial=-np.inf) > LOCAL_SHARE * worth.max(initial=-np.inf):
                stage, worth = Stage.LQS, local
        if self.settings.style == Kind.CHOICE:
            return best_screen(self.graph, self.belief(row), worth, stage, self.settings.options)
        left, bits = self.questions_left(row), float(worth.max(initial=0))
        if left <= HORIZON and bits and not self.may_list_early(row):
            chances = hit_chances(self.graph, self.belief(row), room_after(left - 1, bits))
            worth = chances - self.graph.variants * (1 - VARIANT_SHARE) * (chances - chances.min()) + TIE_BREAK * worth
        return best_question(worth, stage)

    def _in_local_stage(self, row: int) -> bool:
        planned = self.settings.local_questions
        if planned is None:
            planned = min(3, round(0.6 * self.settings.questions))
        return self.count(row, Stage.LQS) < planned and not self.count(row, Stage.GQS)
