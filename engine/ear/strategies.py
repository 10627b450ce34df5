"""EAR (Lei et al., WSDM 2020), its predecessor CRM, and its successors SCPR and FPAN."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.special import expit

from engine.arrays import Floats, Mask, binary_entropy, normalised, top
from engine.collaborative.embeddings import mean_of
from engine.conversation import Kind, Move, Stage, Style
from engine.ear import embeddings, policies
from engine.ear.acting import POLICY_REASON, Acting
from engine.part import Part
from engine.questions import best_question

LENGTH_EDGES = (10, 50, 100, 200, 300, 500, 1000)
COUNT_DIGITS = 20
MOST_OPTIONS = 6


class Ear(Acting):
    """With choice screens it asks enumerated questions: an action is then a facet, not an attribute."""

    name = "ear"
    needs: ClassVar[tuple[type[Part], ...]] = (embeddings.EarFm, policies.EarPolicy, policies.EarFacetPolicy)
    styles: ClassVar[tuple[Style, ...]] = (Style.YES_NO, Style.CHOICE)
    reflects = True
    state_parts: ClassVar[tuple[str, ...]] = ("entropy", "preference", "history", "length")

    @classmethod
    def policy_for(cls, style: Style) -> type[policies.Policy]:
        return policies.EarFacetPolicy if style == Style.CHOICE else super().policy_for(style)

    def state(self, rows: Sequence[int], entropies: Floats) -> list[Floats]:
        scores = np.array([self.preference(row) for row in rows]) @ self.vectors.attributes.T
        lengths = np.searchsorted(LENGTH_EDGES, self.candidate_counts(rows))
        parts = {
            "entropy": entropies,
            "preference": np.where(self._unasked[rows, : self.known], scores, -1),
            "history": self.history(rows),
            "length": np.eye(len(LENGTH_EDGES) + 1)[lengths],
        }
        return [parts[name] for name in self.state_parts]

    def ways_to_ask(self, rows: Sequence[int]) -> tuple[Floats, Mask]:
        entropies, unasked = super().ways_to_ask(rows)
        if self.settings.style != Style.CHOICE:
            return entropies, unasked
        sums = entropies @ (self.policy.facets[:, None] == np.unique(self.policy.facets))
        return np.log1p(sums), sums > 1e-6  # a sum over a thousand tags would swamp the rest of the state

    def ask(self, row: int, action: int, values: Floats) -> Move | None:
        if self.settings.style != Style.CHOICE:
            return super().ask(row, action, values)
        [entropies] = self.attribute_entropies([row])[:, : self.known]
        in_facet = self.policy.facets == np.unique(self.policy.facets)[action]
        options = top(
            np.where(in_facet & (entropies > 1e-12), entropies, -np.inf), min(self.settings.options, MOST_OPTIONS)
        ).tolist()
        return Move(
            Kind.CHOICE if len(options) > 1 else Kind.YES_NO, Stage.POLICY, tuple(options), reason=POLICY_REASON
        )


class Crm(Acting):
    name = "crm"
    needs = (embeddings.PlainFm, policies.CrmPolicy)

    def state(self, rows: Sequence[int], entropies: Floats) -> list[Floats]:
        return [np.array([np.isin(np.arange(self.known), self.accepted[row]) for row in rows], np.float32)]


class Scpr(Acting):
    """Its policy has two actions: ask the candidates' attribute of highest weighted entropy, or recommend."""

    name = "scpr"
    needs = (embeddings.EarFm, policies.ScprPolicy)
    history_codes = (1, -1, -2)

    def state(self, rows: Sequence[int], entropies: Floats) -> list[Floats]:
        digits = self.candidate_counts(rows)[:, None] >> np.arange(COUNT_DIGITS) & 1
        return [self.history(rows), digits.astype(np.float32)]

    def ways_to_ask(self, rows: Sequence[int]) -> tuple[Floats, Mask]:
        adjacent = (self.graph.totals(self.candidates[rows].astype(np.float32)) > 0) & self._unasked[rows]
        return np.zeros((len(rows), 1)), np.asarray(adjacent.any(axis=1, keepdims=True))

    def ask(self, row: int, action: int, values: Floats) -> Move | None:
        shares = self.graph.totals(normalised(expit(self.item_scores(row)) * self.candidates[row]))
        worth = np.where(self._unasked[row] & (shares > 0), binary_entropy(shares), -np.inf)
        return best_question(worth, Stage.POLICY, "It had the highest entropy among the candidates, by their scores.")


class Fpan(Ear):
    name = "fpan"
    needs = (embeddings.FpanVectors, policies.FpanPolicy)
    styles = (Style.YES_NO,)
    reflects = False
    history_codes = Scpr.history_codes

    def preference(self, row: int) -> Floats:
        vectors = self.model[embeddings.FpanVectors]
        accepted, refused = (mean_of(vectors.attribute_vectors(said[row])) for said in (self.accepted, self.refused))
        listed = [item for move, _ in self.transcripts[row] for item in move.items if item < len(vectors.items)]
        shares = normalised(np.ones(len(listed), np.float32))
        preference: Floats = vectors.preference(
            self.users[row], accepted, refused, vectors.items[listed], shares, expit
        )
        return preference
