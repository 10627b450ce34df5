"""The signs that an item fits a request. requests.py weighs them."""

import math

import numpy as np

from engine.arrays import Floats, Indices, standardised, top, unit_length
from engine.data import Request
from engine.graph import Graph
from engine.numbers import are_years
from engine.rfcr_plus.precedents import Key, Precedents
from engine.rfcr_plus.prior import BOOST, Priors
from engine.rfcr_plus.resemblance import Group, Resemblance
from engine.text.meanings import MOST_COMPARED

GOOD_MATCH, MOST_CONFIDENCE = 0.4, 1.5  # words have their full weight when some item's meaning is this near to them
LEADERS, CONTENDERS = 8, 200
COSINE_SCALE = 8  # about one over the spread of cosines, for those that are not standardised
SHARPNESS = 4  # a past request counts by this power of its likeness to the present one
LONE_PRECEDENT = 3  # a single like request is much evidence, so it counts as so many before the log is taken
NEWEST_SHARE = 0.005  # of the items, which count as new, so that no mistyped year ages all the others
TITLE_LENGTH = 10  # in words; an item with no more than these has no description to speak of
SHARP_PRIOR = 1.2  # the standard deviation of its logits
USUAL_LIKES = 300  # added to each year's, so that a year with few is not favoured without end

Values = dict[str, Floats]  # by the name of each sign, one for every item


class Signs:
    """For one model and one state of the catalogue. Most signs are in standard deviations over the items."""

    def __init__(self, priors: Priors) -> None:
        known = priors.background
        self.graph, self._popularity, self._meanings = known.graph, known.popularity, known.spaces.meanings
        self._resemblance, self.usual = Resemblance(known.taste, known.graph), _usual_signs(priors)

    def of(self, request: Request, precedents: Precedents, left_out: int = -1) -> Values:
        """Those that the request has. A past request is weighed with its own row of the precedents `left_out`."""
        typical, share = self._typical(request.attributes), np.float32(share_of_each(request, self.graph))
        learned, chosen = self._by_precedent(request, precedents, left_out)
        products, liked = self._products(request, typical, chosen)
        if "meaning after similar" in products:
            learned["meaning after similar"] = COSINE_SCALE * products.pop("meaning after similar")
        said = self._by_meaning(products, liked) | self._by_catalog(request) | self._by_taste(request, typical)
        for values in said.values():
            values *= share
        return self.usual | learned | said

    def key(self, request: Request) -> Key:
        """The attributes of the items that it names count as half named."""
        liked = Group.of(request.liked)
        words, named = self._meanings.of_text(request.text), unit_length(self._meaning_of(liked))
        attributes = 0.5 * unit_length(self._resemblance.kind_of(liked))
        attributes[list(request.attributes)] += 1
        whole = unit_length(np.concatenate([0.7 * words, 0.7 * named, unit_length(attributes)]))
        return Key(*np.split(whole, [2 * len(words)]))

    def _typical(self, attributes: tuple[int, ...]) -> list[Group]:
        """For each opinion, items that stand for it. Those that are better known do so more."""
        holders = (self.graph.items_with(attribute) for attribute in attributes if self.graph.opinions[attribute])
        return [Group(items, np.sqrt(self._popularity[items] + 0.1)).thinned() for items in holders if len(items)]

    def _by_precedent(self, request: Request, precedents: Precedents, left_out: int) -> tuple[Values, Group]:
        """With the items of similar requests, whose weights add up to less than 1 while those are few."""
        if not len(precedents.found):
            return {}, Group.of([])
        counted = (np.arange(len(precedents.found)) != left_out).astype(np.float32)
        similar = counted * np.maximum(precedents.likeness(self.key(request)), 0) ** SHARPNESS
        found, named = precedents.votes(similar, self.graph.item_count)
        votes = (*precedents.votes(counted, len(found)), LONE_PRECEDENT * found, LONE_PRECEDENT * named)
        names = "found", "named", "found after similar", "named in similar"
        items = np.flatnonzero(either := found + named)
        items, weights = Group(items, either[items]).thinned() if len(items) else Group.of([])
        chosen = Group(items, weights * similar.sum() / (similar.sum() + 1))
        return dict(zip(names, map(np.log1p, votes), strict=True)), chosen

    def _products(self, request: Request, typical: list[Group], chosen: Group) -> tuple[Values, Floats]:
        """Of the items' meanings with each of the request's vectors, and with each of its liked items.

        They all go into one product, since reading the items' vectors is what takes the time.
        """
        meanings, zeros = self._meanings, np.zeros_like(self._meanings.mean)
        if not meanings:
            return {}, zeros

        def contrast(word: str, things: tuple[str, ...]) -> Floats:
            """To an encoder, "less sweet" is much like "sweet". What sets it apart is the direction that is wanted."""
            return sum((meanings.of_text(f"{word} {thing}") - meanings.of_text(thing) for thing in things), zeros)

        vectors = {
            "meaning": meanings.of_text(request.text),
            "without the refused": contrast("non", request.refused),
            "less of the unwelcome": contrast("less", request.unwelcome),
            "disliked meaning": self._meaning_of(Group.of(request.disliked)),
            "typical meaning": sum((unit_length(self._meaning_of(group)) for group in typical), zeros),
            "meaning after similar": self._meaning_of(chosen),
        }
        vectors = {name: vector for name, vector in vectors.items() if vector.any()}
        stacked = np.vstack([*vectors.values(), meanings.of_items(np.array(request.liked[-MOST_COMPARED:], np.int64))])
        products = meanings.products(stacked) if len(stacked) else stacked
        return dict(zip(vectors, products, strict=False)), products[len(vectors) :]

    def _by_meaning(self, products: Values, liked: Floats) -> Values:
        signs = {name: standardised(values) for name, values in products.items()}
        if len(liked):
            signs["liked meaning"] = standardised(liked.max(axis=0))  # being like one of them is enough
        if "disliked meaning" in signs:
            signs["disliked meaning"] = _standing_out(signs["disliked meaning"])
        if "meaning" in signs:
            confidence = np.clip(products["meaning"].max() / GOOD_MATCH, 0, MOST_CONFIDENCE)
            signs["meaning"] *= confidence
            signs["meaning of the leaders"] = confidence * self._like_the_leaders(products["meaning"])
        return signs

    def _like_the_leaders(self, matches: Floats) -> Floats:
        """The best matches say in the catalogue's own terms what was asked for. Only their near rivals can gain."""
        contenders = top(matches, CONTENDERS)
        meanings, gains = self._meanings.of_items(contenders), np.zeros_like(matches)
        likeness = meanings @ unit_length(meanings[: min(LEADERS, 1 + len(matches) // CONTENDERS)].sum(axis=0))
        gains[contenders] = COSINE_SCALE * np.maximum(likeness - np.quantile(likeness, 0.25), 0)
        return gains

    def _by_catalog(self, request: Request) -> Values:
        signs, profiles = {}, self.graph.profiles
        if request.stems:
            signs["keywords"] = np.log1p(self.graph.texts.keyword_scores(request.stems))
        if request.liked:
            liked = Group.of(request.liked)
            signs["liked kind"] = standardised(self._resemblance.in_kind(liked))
            signs["liked attributes"] = np.arcsinh(standardised(profiles @ (liked.weights @ profiles[liked.items])))
        if request.disliked:
            signs["disliked kind"] = _standing_out(standardised(self._resemblance.in_kind(Group.of(request.disliked))))
        return signs

    def _by_taste(self, request: Request, typical: list[Group]) -> Values:
        resemblance, tastes = self._resemblance, {}
        if request.liked:
            tastes["liked taste"] = resemblance.taste_of(Group.of(request.liked))
        if typical:
            leanings = [unit_length(resemblance.taste_of(group) - resemblance.usual_taste) for group in typical]
            tastes["typical taste"] = np.sum(leanings, axis=0)
        if not tastes:
            return {}
        return dict(zip(tastes, standardised(resemblance.in_taste(np.array(list(tastes.values())))), strict=True))

    def _meaning_of(self, group: Group) -> Floats:
        return group.weights @ self._meanings.of_items(group.items)


def share_of_each(request: Request, graph: Graph) -> float:
    """Words, items and opinions tend to repeat each other, so each counts for less beside the others."""
    kinds = (request.text, request.liked, graph.opinions[list(request.attributes)].any())
    return 1 / math.sqrt(max(sum(map(bool, kinds)), 1))


def _standing_out(deviations: Floats) -> Floats:
    """Being unlike what was disliked is no merit."""
    return np.maximum(deviations - 1, 0)


def _usual_signs(priors: Priors) -> Values:
    known = priors.background
    signs = {
        "guest prior": priors.guest.logits - BOOST * known.graph.standings.boost,
        "log popularity": known.log_popularity,
        "described": np.log(np.maximum(known.graph.texts.lengths / TITLE_LENGTH, 1), dtype=np.float32),
    }
    if (years := _years(known.graph)) is not None:
        # Age corrects a prior that rests on years of likes. Beside a flat one, it would decide every list.
        trust = np.float32(min(float(signs["guest prior"].std()) / SHARP_PRIOR, 1) ** 2)
        ages = np.maximum(np.quantile(years, 1 - NEWEST_SHARE) - years, 0)
        signs["log age"] = trust * np.log1p(ages, dtype=np.float32)
        likes = np.bincount(years, known.popularity)
        signs["log likes of its year"] = trust * np.log1p(likes / USUAL_LIKES, dtype=np.float32)[years]
    return signs


def _years(graph: Graph) -> Indices | None:
    """From the titles, or else from a facet of years. An item without one is taken to be of the middle year."""
    for years in (graph.texts.years, *graph.numbers):
        known = years[years > 0].astype(float)
        if 2 * len(known) > graph.item_count and are_years(known) and np.median(known) > 1900:
            return np.where((years > 0) & (years <= 2100), years, np.median(known)).astype(np.int64)
    return None
