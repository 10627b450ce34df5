"""How people answer when they may see an item otherwise than the catalogue does."""

import numpy as np

from engine.answering import AnswerModel
from engine.arrays import Floats, Mask, binary_entropy, top
from engine.belief import Belief
from engine.data import Heard
from engine.model import Model
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.views import Views
from engine.settings import Settings

VALUED_BY_ITEM = 16  # attributes


class SoftAnswers(AnswerModel):
    """People answer as they see the item, but for slips. Where every view is 0 or 1, this is AnswerModel."""

    def __init__(self, views: Views, error_rate: float) -> None:
        super().__init__(views.graph, error_rate)
        self.views = views
        self._without, self._with = self.with_slips(views.without), self.with_slips(views.with_)
        self._doubt_without, self._doubt_with = binary_entropy(self._without), binary_entropy(self._with)

    def with_slips(self, views: Floats) -> Floats:
        """The chances that a yes is heard."""
        return self.error_rate + (1 - 2 * self.error_rate) * views

    def is_soft(self, attributes: tuple[int, ...]) -> bool:
        return any(self.views.soft[attribute] for attribute in attributes)

    def log_chances(self, attributes: tuple[int, ...], wanted: bool, slips: float, violators: Mask) -> Floats:
        """Either the item fits the reply as this person sees it, or it doesn't and they slipped."""
        if not self.is_soft(attributes):
            return super().log_chances(attributes, wanted, slips, violators)
        odds = np.exp(np.float32(slips) * self.log_odds_of_a_slip)

        def log_chances(views: Floats) -> Floats:
            chances: Floats = (views if wanted else 1 - views) * (1 - odds)
            chances += odds
            np.log(chances, out=chances)
            return chances

        if len(attributes) == 1:
            return self.views.of_attribute(attributes[0], log_chances)
        return log_chances(1 - np.prod([1 - self.views.of_attribute(attribute) for attribute in attributes], axis=0))

    def log_chances_of_naming(self, attributes: tuple[int, ...]) -> Floats:
        """Whoever sees the attribute in an item that lacks it has one more to pick from than the item's labels."""
        if not self.is_soft(attributes):
            return super().log_chances_of_naming(attributes)
        graph = self.graph
        choices = np.float32(1) + graph.value_counts(graph.facets[attributes[0]])
        choices[np.concatenate([graph.items_with(attribute) for attribute in attributes])] -= 1
        floored: Floats = np.maximum(-np.log(choices), self.log_odds_of_a_slip)
        return floored

    def information(self, belief: Belief) -> Floats:
        """For a belief b and the items' chances Q of a yes, it is H(b·Q) − b·H(Q).

        That is the doubt about the answer, less the doubt that would remain if the item were known. Every attribute
        is valued by its usual chances, which takes only its share of the belief. The most promising of those that have
        a chance for each item are valued again by that, on a thinned belief.
        """
        if not self.views.soft.any():
            return super().information(belief)
        shares = belief.shares(self.graph)
        doubt = self._doubt_without + shares * (self._doubt_with - self._doubt_without)
        bits: Floats = binary_entropy(self._without + shares * (self._with - self._without)) - doubt
        attributes = top(np.where(self.views.detailed, bits, -np.inf), VALUED_BY_ITEM)
        items, weights = belief.particles
        chances = self.with_slips(self.views.among(attributes, items))
        bits[attributes] = binary_entropy(chances @ weights) - binary_entropy(chances) @ weights
        return bits


def log_loss(model: Model, heard: Heard) -> Floats:
    """For each answer, minus the log of the chance that the model gives it. Lower is better.

    Models are compared by the mean, on answers that neither was trained on.
    """
    answers, chances = SoftAnswers(model.derived(Views, Opinions), Settings.error_rate), np.empty(len(heard))
    for attribute in np.unique(heard.attributes):
        about = heard.attributes == attribute
        chances[about] = answers.with_slips(answers.views.among(attribute[None], heard.items[about])[0])
    losses: Floats = -np.log(np.where(heard.yeses, chances, 1 - chances))
    return losses
