import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.conversation import Exchange, Kind, Move, Opening, Stage, Style, naming
from engine.data import DISLIKE, history_of
from engine.evaluation.protocols import Protocol, Simulation, converse
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import sample_pairs
from engine.replies import evidence_of
from engine.rfcr_plus.lookahead import hit_chances
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste
from engine.settings import Settings
from tests.engine.worlds import TRIBES, flat_model, graph_of, history, trained_world

BITS = [list(row) for row in itertools.product([0, 1], repeat=7)]


def begin(model, opening=None, **settings):
    return RfcrPlus(model, Settings(**settings), [opening or Opening()])


def ask(attribute):
    return Move(Kind.YES_NO, Stage.GQS, (attribute,))


def wanted_groups(exchange, graph):
    return [evidence.attributes for evidence in evidence_of(exchange, graph) if evidence.wanted]


def test_an_answer_multiplies_the_belief():
    batch = begin(flat_model(graph_of([[1], [1], [0], [0]])), error_rate=0.1)

    batch.take(0, Exchange(ask(0), (0,)))

    assert batch.belief(0) == pytest.approx([0.45, 0.45, 0.05, 0.05])


def test_not_sure_changes_nothing_but_is_not_asked_again():
    batch = begin(flat_model(graph_of(BITS)))
    [first] = batch.next_moves([0])

    batch.take(0, Exchange(first, None))

    assert batch.belief(0) == pytest.approx(np.full(128, 1 / 128))
    assert batch.next_moves([0])[0].attributes != first.attributes


def test_gqs_takes_the_most_even_split():
    has = np.arange(40)[:, None] < np.array([3, 19, 33])

    assert begin(flat_model(graph_of(has))).next_moves([0])[0] == ask(1)


def test_known_users_start_locally_and_guests_globally():
    split, model = trained_world("rfcr-plus")
    known = begin(model, Opening(history_of(split.train.ratings, 1)))

    assert known.next_moves([0])[0].stage == Stage.LQS
    assert begin(model).next_moves([0])[0].stage == Stage.GQS


def test_a_few_favourites_count_without_training():
    _, model = trained_world("rfcr-plus")

    listed = begin(model, Opening(history({2: 5, 6: 5, 10: 5}))).rank(0).items

    assert (listed % TRIBES == 2).all()
    assert not {2, 6, 10} & set(listed)


def test_a_dislike_or_low_grade_counts_against_and_a_middling_one_counts_less():
    _, model = trained_world("rfcr-plus")

    def tribe_share(liking):
        return begin(model, Opening(history({1: 5, 5: 5, 2: liking, 6: liking}))).belief(0)[2::TRIBES].sum()

    assert max(tribe_share(DISLIKE), tribe_share(2)) < 0.1 < tribe_share(2.5) < tribe_share(5)


def test_reasons_are_own_items_of_the_same_kind():
    _, model = trained_world("rfcr-plus")
    batch = begin(model, Opening(history({1: 5, 5: 5, 2: 5, 6: 5, 3: DISLIKE})))
    items = batch.rank(0).items

    reasons = batch.reasons(0, items)

    assert all(len(own) and own[0] % TRIBES == item % TRIBES for item, own in zip(items, reasons, strict=True))


def test_taste_weight_lets_a_favourite_outrank_a_fit():
    model = flat_model(graph_of([[1], [0]]), popularity=[1, 100])

    def leader(weight):
        batch = begin(model, taste_weight=weight)
        batch.take(0, Exchange(ask(0), (0,)))
        return batch.rank(0).items[0]

    assert (leader(0), leader(10)) == (0, 1)


def test_taste_counts_in_proportion_to_the_history():
    _, model = trained_world("rfcr-plus")

    def weight_used(length):
        batch = begin(model, Opening(history(dict.fromkeys(range(length), 5))), taste_weight=10)
        batch.take(0, Exchange(ask(0), (0,)))
        best = batch.belief(0).argmax()
        belief, prior, score = (values(0)[best] for values in (batch.belief, batch.prior, batch.scores))
        return (belief - score) / (score - prior)

    average = model[Taste].liked.sum(axis=1).mean()
    assert [weight_used(0), weight_used(40)] == pytest.approx([10 / (average + 1), 410 / (average + 1)], rel=1e-3)


def test_a_named_attribute_favours_items_with_few_others_of_its_facet():
    graph = graph_of([[1, 0, 0, 0], [1, 0, 0, 1], [1, 1, 0, 0], [1, 1, 1, 0]], facets=[0, 0, 0, 1])
    named, asked = begin(flat_model(graph)), begin(flat_model(graph))

    named.take(0, naming((0,)))
    asked.take(0, Exchange(ask(0), (0,)))

    assert named.belief(0) == pytest.approx(np.array([6, 6, 3, 2]) / 17)
    assert asked.belief(0) == pytest.approx([0.25] * 4)


def test_naming_a_size_says_nothing_against_an_item_that_comes_in_many():
    batch = begin(flat_model(replace(graph_of([[1, 0, 0], [1, 1, 1]]), variants=np.ones(3, bool))))

    batch.take(0, naming((0,)))

    assert batch.belief(0) == pytest.approx([0.5, 0.5])


@given(others=st.integers(0, 300), error_rate=st.floats(0.0001, 0.4))
def test_having_what_was_named_always_beats_lacking_it(others, error_rate):
    batch = begin(flat_model(graph_of([[0] * (others + 1), [1] * (others + 1)])), error_rate=error_rate)

    batch.take(0, naming((0,)))

    assert batch.belief(0)[1] > batch.belief(0)[0]


def test_values_that_never_meet_mean_either():
    graph = graph_of([[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]], facets=[0, 0, 1, 0])
    screen = Move(Kind.CHOICE, Stage.GQS, (0, 1, 2, 3))

    assert wanted_groups(Exchange(screen, (0, 1, 2)), graph) == [(0, 1), (2,)]


def test_named_wishes_of_two_facets_are_both_wanted_even_if_they_never_meet():
    graph = graph_of([[1, 0, 0], [0, 1, 0], [0, 0, 1]], facets=[0, 0, 1])

    assert wanted_groups(naming((0, 1, 2)), graph) == [(0, 1), (2,)]


def test_what_is_left_unticked_counts_less_than_a_tick():
    # Tees, Clothing, Red (one facet); Acme (another). Items: plain tee, Acme tee, red tee, hat.
    batch = begin(flat_model(graph_of([[1, 1, 0, 0], [1, 1, 0, 1], [1, 1, 1, 0], [0, 0, 0, 0]], facets=[0, 0, 0, 1])))

    batch.take(0, Exchange(Move(Kind.CHOICE, Stage.GQS, (0, 1, 2, 3)), (0,)))

    slips = np.log(batch.belief(0) / batch.belief(0)[0]) / np.log(0.02 / 0.98)
    assert slips == pytest.approx([0, 0.5, 1, 2], abs=1e-5)


def test_an_answer_about_an_attribute_that_no_item_has_any_more_is_passed_over():
    assert evidence_of(Exchange(ask(1), (1,)), graph_of([[1, 0], [0, 0]])) == []


def test_contradictions_still_give_a_list():
    batch = begin(flat_model(graph_of([[1, 0], [0, 1], [0, 0]])), questions=0)
    batch.take(0, naming((0,)))
    batch.take(0, naming((1,)))

    assert batch.snapshot(0).candidates == 0
    assert batch.next_moves([0])[0].items == (0, 1, 2)


def test_a_screen_skips_an_attribute_that_repeats_another():
    twins = [row[:1] + row for row in BITS]

    [screen] = begin(flat_model(graph_of(twins)), style=Style.CHOICE, options=6).next_moves([0])

    assert len(screen.attributes) == 6
    assert not {0, 1} <= set(screen.attributes)


def test_a_screen_keeps_to_one_facet_though_a_mixed_one_would_tell_more():
    graph = graph_of(BITS, facets=[0, 0, 1, 1, 1, 2, 2])

    [screen] = begin(flat_model(graph), style=Style.CHOICE).next_moves([0])

    assert sorted(screen.attributes) == [2, 3, 4]


def test_stops_early_when_all_but_certain():
    batch = begin(flat_model(graph_of(BITS)), questions=20, error_rate=0.001)

    converse(batch, [SimulatedUser(batch.graph, 77, [0])], ends=lambda user, move: move.kind == Kind.LIST)

    assert len(batch.transcripts[0]) == 4
    assert 77 in batch.rank(0).items


@given(style=st.sampled_from([Style.YES_NO, Style.CHOICE]), data=st.data())
def test_never_asks_what_is_implied_nor_repeats_an_item(style, data):
    _, model = trained_world("rfcr-plus")
    has, batch, shown = model.graph.links.toarray(), begin(model, style=style), set()
    for _ in range(12):
        [move] = batch.next_moves([0])
        said = [evidence for exchange in batch.transcripts[0] for evidence in evidence_of(exchange, model.graph)]
        violations = sum((one.weight * one.violators(model.graph) for one in said), np.zeros(len(has)))
        violations[list(shown)] = np.inf
        best_fitting = has[violations == violations.min()]
        assert all(0 < best_fitting[:, attribute].mean() < 1 for attribute in move.attributes)
        assert shown.isdisjoint(move.items)
        shown.update(move.items)
        batch.take(0, Exchange(move, tuple(a for a in move.attributes if data.draw(st.booleans()))))


@pytest.mark.parametrize("protocol", Protocol)
def test_batches_give_the_results_of_single_conversations(protocol):
    split, model = trained_world("rfcr-plus")
    simulation = Simulation(split.train.ratings, split.test, sample_pairs(split.test), protocol, noise=0.1)

    assert simulation.run(RfcrPlus, model, Settings()) == simulation.run(RfcrPlus, model, Settings(), batch_size=1)


@given(st.integers(0, 1000), st.integers(1, 12))
def test_hit_chances_equal_a_direct_count(seed, room):
    random = np.random.default_rng(seed)
    has, belief = random.random((60, 9)) < random.random(9), random.dirichlet(np.ones(60))

    expected = [sum(np.sort(belief[column == side])[-room:].sum() for side in (0, 1)) for column in has.T]

    assert hit_chances(graph_of(has), belief, room) == pytest.approx(expected)


def test_once_a_size_is_wanted_no_other_size_is_asked():
    graph = graph_of([[1, 1, 0, 1], [1, 0, 1, 0], [1, 0, 0, 0], [0, 1, 1, 1]], facets=[0, 0, 0, 1])
    batch = begin(flat_model(replace(graph, variants=np.array([True, True, True, False]))), error_rate=0.2)

    batch.take(0, Exchange(ask(0), (0,)))

    assert [attribute for attribute, _ in batch.next_moves([0])[0].contenders] == [3]
