import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.answering import AnswerModel
from engine.arrays import binary_entropy
from engine.belief import Belief
from engine.conversation import Exchange, Opening, Style, naming, volunteering
from engine.data import Dataset, Heard, Tally
from engine.devices import HOST
from engine.evaluation.protocols import Simulation
from engine.evaluation.split import sample_pairs
from engine.evidence import AttributeEvidence
from engine.model import Model
from engine.rfcr_plus import lookahead
from engine.rfcr_plus.opinions import Disagreement, Opinions
from engine.rfcr_plus.soft_answers import SoftAnswers, log_loss
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training import guesses, opinions
from engine.rfcr_plus.views import Views
from engine.settings import Settings
from tests.engine.test_rfcr_plus import BITS, ask, begin
from tests.engine.worlds import TRIBES, flat_model, graph_of, trained_world, with_texts

UNLABELLED = np.arange(0, 32, TRIBES)  # items of the first tribe that have lost its attribute


def with_opinions(has, facets=None, soft=slice(None)):
    graph = graph_of(has, facets)
    graph.opinions[soft] = True
    return graph


def fitted(graph, heard=None, taste=None):
    taste = taste or flat_model(graph)[Taste]
    dataset = Dataset(graph, csr_array((0, graph.item_count)), Heard() if heard is None else heard)
    return Model(graph, [taste, opinions.fit_opinions(dataset, taste)])


def tribes(heard=None):
    """The tribes' attributes are opinions, and the others are facts."""
    _, model = trained_world("rfcr-plus")
    has = model.graph.links.toarray()
    has[UNLABELLED, 0] = 0
    return fitted(with_opinions(has, model.graph.facets, slice(TRIBES)), heard, model[Taste])


def said(*answers):
    items, attributes, yeses = np.array(answers).T
    return Heard(items, attributes, yeses > 0)


def views(model):
    return model.derived(Views, Opinions)


def test_a_yes_spares_an_unlabelled_item_that_is_like_the_labelled_ones():
    batch = begin(tribes())

    batch.take(0, Exchange(ask(0), (0,)))

    kept = batch.belief(0) / batch.prior(0)
    assert 5 * kept[1::TRIBES].mean() < kept[UNLABELLED].mean() < kept[32::TRIBES].mean()
    assert batch.snapshot(0).fitting == 40 - len(UNLABELLED)


def test_facts_and_musts_stay_hard():
    model = tribes()
    soft, hard = begin(model), begin(Model(model.graph, [model[Taste], Opinions.absent()]))
    for batch in (soft, hard):
        batch.take(0, Exchange(ask(5), (5,)))
    assert soft.belief(0) == pytest.approx(hard.belief(0))

    soft.take(0, volunteering(AttributeEvidence(attributes=(0,), must=True)))

    assert not soft.belief(0)[UNLABELLED].any()


def test_naming_an_opinion_favours_a_labelled_item_however_many_values_it_has():
    batch = begin(fitted(with_opinions([[1] * 7, *BITS])))

    batch.take(0, naming((0,)))

    assert batch.belief(0)[0] > batch.belief(0)[1 + 1 : 1 + 64].max()


def test_a_fact_is_asked_before_an_opinion_that_splits_as_evenly():
    for fact in (2, 5):
        model = fitted(with_opinions(BITS, soft=np.arange(7) != fact))

        assert begin(model).next_moves([0])[0].attributes == (fact,)


def test_an_opinion_leaves_undecided_what_only_items_that_go_against_it_differ_on():
    has = [[1, 0]] * 10 + [[0, 0], [0, 1]] * 20
    batch = begin(fitted(with_opinions(has, facets=[0, 1], soft=0)))

    batch.take(0, Exchange(ask(0), (0,)))

    assert batch.next_moves([0])[0].attributes == (1,)


def test_information_and_hit_chances_equal_their_definitions():
    model, belief = tribes(), np.full(160, 1 / 160, np.float32)
    answers, attributes = SoftAnswers(views(model), 0.02), np.arange(18)
    yes = 0.02 + 0.96 * np.array([views(model).of_attribute(attribute) for attribute in attributes])

    bits, chances = answers.information(Belief(belief)), lookahead.soft_hit_chances(answers, attributes, belief, 30)

    assert bits == pytest.approx(binary_entropy(yes @ belief) - binary_entropy(yes) @ belief, abs=0.02)
    assert bits[TRIBES:] == pytest.approx(AnswerModel(model.graph, 0.02).information(Belief(belief))[TRIBES:], abs=1e-5)
    assert chances == pytest.approx(sum(np.sort(side * belief)[:, -30:].sum(1) for side in (yes, 1 - yes)), abs=1e-5)


@pytest.mark.parametrize("facets", [[0, 0, 0, 1], [0, 1, 2, 3]], ids=["one of three", "apart"])
def test_a_guess_is_that_of_a_regression_without_the_item_and_what_gives_its_label_away(facets):
    random = np.random.default_rng(0)
    has = np.column_stack([random.integers(3, size=(40, 1)) == np.arange(3), random.random(40) < 0.5])
    graph, weights = graph_of(has, facets), random.uniform(1, 9, 40).astype(np.float32)
    design = np.column_stack([has[:, np.array(facets) != 0], np.full(40, 10)])
    others = design[1:].T * weights[1:]

    guessed = guesses.guessed_labels(graph, np.arange(4), weights, flat_model(graph)[Taste], HOST)

    ridge = np.linalg.solve(others @ design[1:] + guesses.RIDGE * np.eye(len(others)), others @ has[1:, 0])
    assert guessed[0, 0] == pytest.approx(design[0] @ ridge, abs=1e-4)


def test_descriptions_tell_which_unlabelled_items_have_an_attribute():
    truly, labelled = np.arange(200) % 2 == 0, np.arange(200) >= 20
    graph = with_opinions((truly & labelled)[:, None])

    chances = views(fitted(with_texts(graph, np.where(truly, "jokes", "tears")))).of_attribute(0)

    assert chances[truly & ~labelled].min() > 0.5 > 0.1 > chances[~truly].max()


def test_visitors_move_an_item_but_only_so_far():
    before = views(tribes()).of_attribute(0)
    three, crowd, horde = (views(tribes(said(*[(1, 0, 1)] * count))).of_attribute(0) for count in (3, 20, 5000))

    assert before[1] < 0.2 < 0.7 < three[1] < crowd[1] < 1
    assert horde == pytest.approx(crowd)
    assert np.abs(horde - before)[2:].mean() < 0.05


def test_what_is_heard_of_some_items_carries_over_to_others():
    model = tribes(said(*[(item, 2, 0) for item in range(2, 100, TRIBES)]))
    later = said(*[(item, 2, 0) for item in range(102, 158, TRIBES)])

    assert log_loss(model, later).mean() < log_loss(tribes(), later).mean() / 2


def test_a_relabelled_or_new_item_and_a_changed_kind_follow_the_catalogue_at_once():
    model = tribes(said(*[(1, 0, 0)] * 9))
    has = np.pad(model.graph.links.toarray(), (0, 1))
    has[1, 0], has[40, 0], has[160, [0, 18]] = 1, 0, 1

    now = views(Model(with_opinions(has, soft=[0, 2, 3, 18]), model.parts.values()))

    assert min(now.of_attribute(0)[[1, 160]]) > 0.9 > 0.3 > now.of_attribute(0)[40]
    assert now.of_attribute(0)[41:160] == pytest.approx(views(model).of_attribute(0)[41:])
    assert (now.among(np.array([1, 18]), np.arange(161)) == has.T[[1, 18]]).all()


def test_only_a_bounded_number_of_attributes_get_a_chance_for_each_item(monkeypatch):
    monkeypatch.setattr(opinions, "TABLE_CELLS", 100)
    has = np.random.default_rng(0).random((50, 30)) < np.linspace(0.5, 0.1, 30)

    model = fitted(with_opinions(has), said((0, 29, 1)))

    assert model[Opinions].chances.shape == (opinions.FEWEST_DETAILED, 50)
    assert views(model).detailed[29]
    assert views(model).soft.all()


def test_disagreements_are_clear_majorities_against_the_present_catalogue():
    model = tribes(said(*[(0, 0, 1)] * 4, (0, 0, 0), *[(1, 1, 0)] * 9, *[(2, 0, 1)] * 2, *[(3, 3, 1)] * 5))
    corrected = model.graph.links.toarray()
    corrected[1, 1] = 0

    assert model[Opinions].disagreements(model.graph) == [Disagreement(1, 1, 0, 9), Disagreement(0, 0, 4, 5)]
    assert model[Opinions].disagreements(graph_of(corrected)) == [Disagreement(0, 0, 4, 5)]


@pytest.mark.parametrize("style", [Style.YES_NO, Style.CHOICE])
def test_a_question_that_people_cannot_answer_is_avoided(style):
    tally = Tally(np.array([0]), np.array([180]), np.array([120]))
    model = fitted(graph_of(BITS), Heard(attribute_questions=tally, limit_questions=tally))

    assert 0 not in begin(model, Opening(), style=style, options=6).next_moves([0])[0].attributes
    assert model[Opinions].answerability(model.graph) == pytest.approx([0.4, *[1] * 6])
    assert [model[Opinions].answerability_of_limit(facet) for facet in (0, 1)] == pytest.approx([0.4, 1])


def test_logs_of_people_with_a_view_of_their_own_help_the_next_such_people():
    split, trained = trained_world("rfcr-plus")
    has = trained.graph.links.toarray() > 0
    graph, theirs = with_opinions(has), graph_of(has ^ (np.random.default_rng(0).random(has.shape) < 0.25))
    past, next_ = (
        Simulation(split.train.ratings, held_out, sample_pairs(held_out), truth=theirs)
        for held_out in (split.validation, split.test)
    )
    before = fitted(graph, taste=trained[Taste])

    heard = past.logs(RfcrPlus, before, Settings())

    assert (heard.yeses == theirs.links[heard.items, heard.attributes]).all()
    learned = fitted(graph, heard, trained[Taste])
    old, new = (np.mean(next_.run(RfcrPlus, model, Settings())["hit@10"]) for model in (before, learned))
    assert new > old + 0.05
