"""`rfcr-plus`: the paper's stages, with a calibrated prior and a Bayesian belief."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from engine.arrays import Floats, Indices, Mask, binary_entropy, softmax, top
from engine.belief import Belief
from engine.conversation import LIST_LENGTH, Exchange, Move, Opening, Stage, Style
from engine.data import History, Request
from engine.evidence import Evidence
from engine.graph import Graph
from engine.model import Model
from engine.questions import VARIANT_SHARE, best_question, undecided
from engine.rfcr_plus import forms
from engine.rfcr_plus.lookahead import CONTENDERS, HORIZON, hit_chances, room_after, soft_hit_chances
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.precedents import Precedents
from engine.rfcr_plus.prior import Priors
from engine.rfcr_plus.requests import request_logits, share_of
from engine.rfcr_plus.screens import best_screen
from engine.rfcr_plus.soft_answers import SoftAnswers
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.views import Views
from engine.settings import Settings
from engine.strategy import Strategy

LOCAL_POOL = 20  # LQS chooses among this many attributes, those with most paths from the user
LOCAL_SHARE = 0.7  # and gives way to GQS when the best of them tells less than this share of what GQS would
WORTH_A_LIST = 0.4  # the belief in the top ten at which a further list beats a further question
ALL_BUT_CERTAIN = 0.95  # the same before the first list, which people expect to be good
# A soft answer tells about half as much as a hard one. With no limit on turns, that is no reason to show poorer lists.
SOFT_QUESTION_WEIGHT = 2
TIE_BREAK = 0.01  # of a bit, beside the chance of a hit
REASONS = 2


class RfcrPlus(Strategy):
    name = "rfcr-plus"
    needs = (Taste, Opinions, Precedents)
    styles = tuple(Style)
    varies_lists = True
    bytes_per_item = 18

    def __init__(self, model: Model, settings: Settings, openings: Sequence[Opening]) -> None:
        super().__init__(model, settings, openings)
        histories = [opening.history for opening in openings]
        self._priors = model.shared(Priors.for_model).of(histories)
        self._local_pools = list(map(cache(partial(_local_pool, self.graph)), histories))
        self._answers = SoftAnswers(model.derived(Views, Opinions), settings.error_rate)
        # The share of what each attribute's answer would tell that asking about it is worth.
        self._discounts = model[Opinions].answerability(self.graph) * (1 - self.graph.variants * (1 - VARIANT_SHARE))
        self._limits_answerable = {facet: model[Opinions].answerability_of_limit(facet) for facet in self.graph.limits}
        self._unasked[:, self.graph.asked_as_limits] = False
        self._log_likelihoods = np.zeros(self._eligible.shape, np.float32)  # of all the evidence so far
        self._requests: dict[int, tuple[Request, Floats]] = {}  # all that was asked for, and its logits
        self._beliefs: dict[int, Belief] = {}

    def take(self, row: int, exchange: Exchange) -> None:
        super().take(row, exchange)
        if (request := exchange.move.request) is not None:
            if row in self._requests:
                earlier, its_logits = self._requests[row]
                request = earlier.joined(request)
                self._log_likelihoods[row] -= its_logits
            logits = request_logits(request, self.model, self._priors[row])
            self._requests[row] = request, logits
            self._log_likelihoods[row] += logits

    def _changed(self, row: int) -> None:
        super()._changed(row)
        self._beliefs.pop(row, None)

    def learn(self, row: int, move: Move, evidence: Evidence, violators: Mask) -> None:
        log_likelihood = evidence.log_likelihood(self._answers, violators)
        if move.request is not None:
            log_likelihood *= share_of(evidence, move.request, self.graph)
        self._log_likelihoods[row] += log_likelihood

    def is_decisive(self, evidence: Evidence) -> bool:
        """An item that goes against an opinion may still be the one, so questions about it remain undecided."""
        return not self._answers.is_soft(evidence.attributes)

    def belief(self, row: int) -> Floats:
        return self._belief(row).chances

    def _belief(self, row: int) -> Belief:
        """Bayes' rule, over the items that may be listed."""
        if row not in self._beliefs:
            logits = self._priors[row].logits + self._log_likelihoods[row]
            self._beliefs[row] = Belief(softmax(self._only_eligible(row, logits)))
        return self._beliefs[row]

    def prior(self, row: int) -> Floats:
        return softmax(self._only_eligible(row, self._priors[row].logits.copy()))

    def chances(self, row: int) -> Floats:
        return self.scores(row)

    def scores(self, row: int) -> Floats:
        """Fusion: what is wanted now, plus long-term taste, which counts for more the longer the history is."""
        weight = self.settings.taste_weight * self._priors[row].relative_length
        return (self.belief(row) + weight * self.prior(row)) / (1 + weight) if weight else self.belief(row)

    def _best(self, row: int, scores: Floats, count: int = LIST_LENGTH) -> Indices:
        """An item that may not be listed has no chance, so it seldom has to be ruled out."""
        best = top(scores, count)
        return best if self._eligible[row, best].all() else super()._best(row, scores, count)

    def reasons(self, row: int, items: Indices) -> list[Indices]:
        return self._priors[row].reasons(items, REASONS)

    def questions(self, rows: Sequence[int]) -> list[Move | None]:
        return list(map(self._question, rows))

    def question_about(self, row: int, facet: int) -> Move | None:
        worth = np.where(self.graph.facets == facet, self._worth(row), -np.inf)
        return self._in_best_form(row, worth, self._limit(row, facet))

    def _worth(self, row: int) -> Floats:
        """What asking about each attribute is worth, or minus infinity if it is not to be asked."""
        bits = self._answers.information(self._belief(row)) * self._discounts
        [is_open] = self._unasked[row] & undecided(self.graph, self._best_fitting([row]))
        return np.where(is_open, bits, -np.inf) * forms.patience(self.graph, self.transcripts[row])

    def _question(self, row: int) -> Move | None:
        worth, limit = self._worth(row), self._limit(row)
        if self._ready_to_list(row, max(float(worth.max(initial=-np.inf)), limit.worth if limit else -np.inf)):
            return None
        return self._in_best_form(row, worth, limit)

    def _limit(self, row: int, only: int | None = None) -> forms.Candidate | None:
        """The best question about a number, or about that facet's."""
        answerable = {facet: share for facet, share in self._limits_answerable.items() if only in (None, facet)}
        said = self.transcripts[row], self.evidence[row]
        return forms.best_limit(self.graph, self._belief(row), answerable, *said, self.settings.style)

    def _in_best_form(self, row: int, worth: Floats, limit: forms.Candidate | None) -> Move | None:
        style = self.settings.style
        stage, worth = self._stage(row, worth)
        screen = None if style == Style.YES_NO else self._screen(row, worth, stage)
        is_outdone = screen and screen.worth >= forms.WORTH_A_SCREEN * float(worth.max(initial=0)) > 0
        yes_no = None if style == Style.CHOICE or is_outdone else self._yes_no(row, worth, stage)
        candidates = filter(None, (forms.screen_or_yes_no(self.graph, screen, yes_no), limit))
        best = max(candidates, key=lambda candidate: candidate.worth, default=None)
        return best.move if best else None

    def _ready_to_list(self, row: int, best_worth: float) -> bool:
        leading = self.belief(row)[self.rank(row).items]
        if not self._may_list_early(row):
            # Ten items are most of a small catalogue, where questions still decide which come first.
            shortlist = min(LIST_LENGTH, 1 + self.graph.offer_count // 8)
            return bool(leading[:shortlist].sum() >= ALL_BUT_CERTAIN)
        in_list = leading.sum(keepdims=True)
        if self._answers.views.soft.any() and self.settings.action_limit is None:
            best_worth *= SOFT_QUESTION_WEIGHT
        return bool(in_list >= WORTH_A_LIST or binary_entropy(in_list) >= best_worth)

    def _stage(self, row: int, worth: Floats) -> tuple[Stage, Floats]:
        """With the worths of the attributes from which that stage chooses."""
        if self._in_local_stage(row):
            local = np.full_like(worth, -np.inf)
            local[self._local_pools[row]] = worth[self._local_pools[row]]
            if local.max(initial=-np.inf) > LOCAL_SHARE * worth.max(initial=-np.inf):
                return Stage.LQS, local
        return Stage.GQS, worth

    def _screen(self, row: int, worth: Floats, stage: Stage) -> forms.Candidate | None:
        views, size = self._answers.views, self.settings.options
        move = best_screen(views, self._belief(row), worth, self._discounts, self._unasked[row], stage, size)
        if not move:
            return None
        patience = np.broadcast_to(forms.patience(self.graph, self.transcripts[row]), worth.shape)[move.attributes[0]]
        return forms.Candidate(move, float(patience) * sum(bits for _, bits in move.contenders))

    def _yes_no(self, row: int, worth: Floats, stage: Stage) -> forms.Candidate | None:
        left, bits = self.questions_left(row), float(worth.max(initial=0))
        measure = "the information expected of the answer, in bits"
        if left <= HORIZON and bits and not self._may_list_early(row):
            chances = self._hit_chances(row, worth, room_after(left - 1, bits))
            worth = chances - (1 - self._discounts) * (chances - chances.min()) + TIE_BREAK * worth
            measure = "the estimated chance that the list will then hold the wanted item"
        pool = "the attributes with most paths from the user" if stage == Stage.LQS else "all attributes"
        move = best_question(worth, stage, f"It was worth most among {pool}. Worth is {measure}.")
        return forms.Candidate(move, bits) if move else None

    def _hit_chances(self, row: int, worth: Floats, room: int) -> Floats:
        if self._answers.views.soft.any():
            return soft_hit_chances(self._answers, top(worth, CONTENDERS), self.belief(row), room)
        return hit_chances(self.graph, self.belief(row), room)

    def _in_local_stage(self, row: int) -> bool:
        planned = self.settings.local_questions
        if planned is None:
            planned = min(3, round(0.6 * self.settings.questions))
        went_global = any(move.stage == Stage.GQS and not move.limits for move, _ in self.transcripts[row])
        return self.count(row, Stage.LQS) < planned and not went_global


def _local_pool(graph: Graph, history: History) -> Indices:
    """The attributes from which LQS chooses."""
    paths = graph.path_counts(history.liked.items)
    return top(np.where(graph.askable & (paths > 0), paths, -np.inf), LOCAL_POOL)
