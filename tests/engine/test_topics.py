import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.graph import Graph
from engine.text.texts import ItemText, TextIndex
from engine.topics.labelling import Labeller, Topic
from engine.topics.proposing import Proposal, lies_in_prose, propose, safe_to_adopt, sample_of
from tests.teas import FLAVOURS, TEAS


def graph_of(descriptions, encoder=None):
    graph = Graph.of(csr_array((len(descriptions), 0), dtype=np.float32))
    return replace(graph, texts=TextIndex.of([ItemText("", text) for text in descriptions], encoder))


@pytest.fixture(scope="module")
def teas():
    return graph_of([tea.description for tea in TEAS])


def of_flavour(flavour):
    return np.array([tea.flavour == flavour for tea in TEAS])


def test_a_word_finds_the_items_that_are_described_alike_without_it(teas):
    chances, smoky = Labeller(teas).chances(Topic("smoky")), of_flavour("smoky")
    says_so = np.array(["smoky" in tea.description for tea in TEAS])
    assert chances[says_so].min() > 0.5
    assert chances[smoky & ~says_so].min() > chances[~smoky].max()


def test_a_few_marks_teach_a_topic_that_no_text_names(teas):
    labeller, topic, truth = Labeller(teas), Topic("for camping"), of_flavour("smoky")
    assert len(labeller.labelled(topic, labeller.chances(topic))) == 0
    topic = Topic(topic.words, {int(truth.argmax()): True})
    for _ in range(4):
        offered = labeller.doubtful(topic, labeller.chances(topic), 5).tolist()
        assert not set(offered) & set(topic.marks)
        topic = Topic(topic.words, topic.marks | {item: bool(truth[item]) for item in offered})
    assert np.mean((labeller.chances(topic) > 0.5) == truth) > 0.95


def test_a_mark_is_obeyed_against_the_text(teas):
    item = next(row for row, tea in enumerate(TEAS) if "smoky" in tea.description)
    assert Labeller(teas).chances(Topic("smoky", {item: False}))[item] < 0.05


def test_proposals_leave_out_what_a_facet_says(teas):
    descriptions = [TEAS[item].description for item in sample_of(teas)]
    free = {one.words for one in propose(teas, descriptions, [], 10)}
    assert all(free & set(words) for words in FLAVOURS.values())
    with_facet = replace(Graph.of(csr_array(of_flavour("smoky")[:, None].astype(np.float32))), texts=teas.texts)
    assert not {one.words for one in propose(with_facet, descriptions, [], 10)} & set(FLAVOURS["smoky"])


def test_only_english_prose_is_trusted_to_give_topics(teas):
    german = "Ein Tee aus dem Hochland, der nach Rauch, Leder oder Harz schmeckt, lange ziehen darf sowie kalt gut ist."
    assert lies_in_prose(teas)
    assert not lies_in_prose(graph_of([f"{german} Er kommt aus Garten {number}." for number in range(120)]))


def test_a_name_of_several_words_is_proposed_whole():
    subjects = ("soldiers in World War II, with tanks", "dragons and wizards", "baking with flour", "sailing and tides")
    descriptions = [f"It is about {subject}." for subject, _ in itertools.product(subjects, range(10))]
    proposed = [one.words for one in propose(graph_of(descriptions), descriptions, ["soldiers", "tanks"], 10)]
    assert "World War II" in proposed


@pytest.mark.parametrize("descriptions", [[""], ["", ""], ["tea"] * 8])
def test_texts_that_say_nothing_give_nothing(descriptions):
    graph = graph_of(descriptions)
    assert propose(graph, descriptions, [], 5) == []
    assert not Labeller(graph).chances(Topic("smoky")).any()


def test_the_encoder_finds_a_topic_by_its_meaning(encoder):
    labeller = Labeller(graph_of([tea.description for tea in TEAS], encoder))
    labelled = labeller.labelled(topic := Topic("flowery"), labeller.chances(topic))
    assert len(labelled) >= 5
    assert of_flavour("floral")[labelled].mean() > 0.9


def test_topics_are_adopted_only_from_a_vocabulary_that_descriptions_share():
    def adopted(*shares):
        return [one.share for one in safe_to_adopt([Proposal("", share) for share in shares])]

    assert adopted(0.26, 0.02, 0.2, 0.11, 0.06) == [0.26, 0.2, 0.11, 0.06]
    assert adopted(0.02, 0.03, 0.06, 0.04, 0.03) == []
