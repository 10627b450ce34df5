from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.conversation import Opening
from engine.data import Dataset, Heard, PastRequest
from engine.evidence import AttributeEvidence
from engine.graph import Graph
from engine.model import Model
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.precedents import Precedents
from engine.rfcr_plus.requests import DEFAULT_WEIGHTS
from engine.rfcr_plus.strategy import RfcrPlus
from engine.rfcr_plus.taste import Taste
from engine.rfcr_plus.training.precedents import fit_precedents
from engine.settings import Settings
from engine.text.evidence import LikenessEvidence, RefusalEvidence, WordsEvidence
from engine.text.requests import requesting
from engine.text.texts import ItemText, TextIndex, Texts
from engine.text.words import stems_in
from tests.engine.worlds import WordEncoder, flat_model, graph_of, history, with_texts

SUBJECTS = ("pirate ship", "space robot", "haunted house", "desert ranch")
COUNT = 80
LINES = [f"{SUBJECTS[item % 4]} tale{item}" for item in range(COUNT)]
ENCODER = WordEncoder(ghost="haunt")


def library(lines=LINES, encoder=ENCODER, popularity=None):
    """Item i is about subject i % 4. All have the one attribute, so only their texts tell them apart."""
    return flat_model(with_texts(graph_of(np.ones((len(lines), 1))), lines, encoder), popularity)


def words(text):
    return WordsEvidence(text=text, stems=tuple(stems_in(text)))


def after(model, *said, opening=None):
    strategy = RfcrPlus(model, Settings(), [opening or Opening()])
    strategy.take(0, requesting(said, model.graph))
    return strategy


def subjects(strategy):
    return {SUBJECTS[item % 4] for item in strategy.rank(0).items}


def learned(model, past):
    dataset = Dataset(model.graph, csr_array((0, COUNT)), Heard(requests=tuple(past)))
    return Model(model.graph, [model[Taste], fit_precedents(dataset, model[Taste], Opinions.absent())])


def test_words_are_found_by_their_meaning_and_without_an_encoder_by_their_stems():
    assert subjects(after(library(), words("ghost"))) == {"haunted house"}
    assert subjects(after(library(encoder=None), words("robots"))) == {"space robot"}


def test_words_that_match_nothing_move_the_belief_far_less_than_words_that_do():
    vague, apt = (np.log(after(library(), words(text)).belief(0)).std() for text in ("umbrella", "ghost"))

    assert vague < apt / 2


@pytest.mark.parametrize("encoder", [ENCODER, None])
def test_a_refusal_rules_out_as_a_must_and_pushes_down_as_a_preference(encoder):
    model = library(["nut cake", "nut-free cake", "cake without nuts", "pine nut tart", "pine cone"], encoder)
    refusal = RefusalEvidence(text="nuts", phrases=("nuts", "pine nut", ""))

    assert set(after(model, replace(refusal, must=True)).rank(0).items) == {1, 2, 4}
    assert set(after(model, refusal).rank(0).items[-2:]) == {0, 3}


def test_a_named_item_leads_to_others_like_it_and_a_disliked_one_away_from_them():
    liked, disliked = (after(library(), LikenessEvidence(items=(1,), wanted=wanted)) for wanted in (True, False))

    assert subjects(liked) == {"space robot"}
    assert 1 not in liked.rank(0, COUNT).items
    assert "space robot" not in subjects(disliked)


def test_two_named_items_make_one_taste_however_they_are_said():
    said = LikenessEvidence(items=(0,)), LikenessEvidence(items=(1,))
    at_once, in_turn = after(library(), *said), after(library(), said[0])
    in_turn.take(0, requesting(said[1:], in_turn.graph))

    assert set(at_once.rank(0, COUNT // 2 - 2).items % 4) == {0, 1}
    np.testing.assert_allclose(in_turn.belief(0), at_once.belief(0), rtol=1e-4)


def test_a_few_favourites_lead_to_unrated_items_with_like_descriptions_and_are_given_as_the_reason():
    strategy = RfcrPlus(library(), Settings(), [Opening(history({2: 5, 6: 5}))])

    assert subjects(strategy) == {"haunted house"}
    assert all(len(reasons) for reasons in strategy.reasons(0, strategy.rank(0).items))


def test_a_guest_is_shown_unrated_items_that_are_described_like_the_popular_ones_first():
    popularity = np.where((np.arange(COUNT) % 4 == 3) & (np.arange(COUNT) < 40), 5, 0)
    listed = RfcrPlus(library(popularity=popularity), Settings(), [Opening()]).rank(0, 20).items

    assert set(listed % 4) == {3}


def test_a_request_favours_newer_items_beside_a_sharp_prior_whatever_one_year_says():
    tales = [f"Tale ({1940 + item % 80})" for item in range(400)] + ["Tale (9999)"]
    flat, belief = (
        after(library(tales, None, likes), AttributeEvidence(attributes=(0,))).belief(0)
        for likes in (None, np.where(np.arange(401) < 160, 3000, 1))
    )

    assert flat[79] == pytest.approx(flat[0])
    assert belief[79] > 5 * belief[69] > 10 * belief[0]


def test_what_was_found_after_a_request_leads_after_similar_ones_only():
    model = learned(library(), [PastRequest("rainy sunday", (), (), 7), PastRequest("long flight", (), (), 12)] * 5)

    assert after(model, words("a rainy day")).rank(0).items[0] == 7
    assert after(model, words("night flight")).rank(0).items[0] == 12
    assert subjects(after(model, words("ghost"))) == {"haunted house"}


def test_the_weights_follow_past_requests_but_no_request_foretells_its_own_item(tmp_path):
    faithful = [PastRequest(SUBJECTS[item % 4], (), (), item) for item in range(COUNT)]
    contrary = [one._replace(found=(one.found + 1 + one.found // 4 % 3) % COUNT) for one in faithful]
    trusting, wary = (learned(library(), past)[Precedents] for past in (faithful, contrary))
    (path := tmp_path / "part").write_bytes(trusting.to_bytes())

    assert wary.weights["meaning"] < DEFAULT_WEIGHTS["meaning"] < trusting.weights["meaning"]
    assert trusting.weights["found"] < DEFAULT_WEIGHTS["found"]
    assert Precedents.load(path).weights == trusting.weights
    assert b"pirate" not in path.read_bytes()


@pytest.mark.parametrize("encoder", [ENCODER, None])
def test_what_was_learned_serves_a_catalogue_that_has_grown_or_lost_its_encoder(encoder):
    model, new = learned(library(), [PastRequest("pirate", (4,), (0,), 0)]), ItemText("submarine")
    rows, trained = np.array([COUNT]), model.graph.texts.trained
    texts = TextIndex(COUNT + 1, trained, Texts.of([new]), rows, encoder, ENCODER.vectors([str(new)]), rows)
    graph = replace(Graph.of(csr_array(np.eye(6, dtype=np.float32)[np.arange(COUNT + 1) % 6])), texts=texts)
    said = words("submarine"), LikenessEvidence(items=(COUNT - 1,), wanted=False)

    assert after(Model(graph, model.parts.values()), *said).rank(0).items[0] == COUNT


def test_what_any_request_favours_gives_way_to_a_long_history():
    model = library([f"Tale ({1940 + item})" for item in range(COUNT)], encoder=None)
    regular = after(model, AttributeEvidence(attributes=(0,)), opening=Opening(history(dict.fromkeys(range(30), 5))))

    np.testing.assert_allclose(regular.belief(0), regular.prior(0), rtol=1e-4)
