import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from engine.conversation import Style
from engine.errors import EngineError
from engine.library.frames import Attribute
from engine.library.recommender import Recommender, evaluate
from engine.numbers import Bounds
from engine.settings import Settings
from tests.engine.worlds import TRIBES, WordEncoder, planted

ROOT = Path(__file__).parents[2]
TEAS = pd.DataFrame(
    {"notes": [["smoky", "dark"], "floral|sweet", None, "sweet"] * 10, "price": [4.5, 9.0, 30.0, None] * 10},
    [f"tea-{number}" for number in range(40)],
)


def test_the_example_in_the_docs_runs_without_django(tmp_path):
    (folder := tmp_path / "ml-latest-small").mkdir()
    genres = ["Drama", "Comedy", "Horror|Drama", "Western"]
    films = {"movieId": range(500, 660), "title": [f"{genres[n % TRIBES]} film {n}" for n in range(160)]}
    pd.DataFrame(films | {"genres": genres * 40}).to_csv(folder / "movies.csv", index=False)
    users, items = planted().ratings.nonzero()
    pd.DataFrame({"userId": users, "movieId": 500 + items, "rating": 4}).to_csv(folder / "ratings.csv", index=False)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)[1]
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}

    printed = subprocess.check_output(
        [sys.executable, "-c", f"{example}\nimport sys; assert 'django' not in sys.modules"],
        cwd=tmp_path,
        env=environment | {"PYTHONPATH": str(ROOT)},
        text=True,
    )

    assert printed.count("Comedy film") == 10
    assert float(re.search(r"hit@10 +(\S+)", printed)[1]) > 0.25


def test_numbers_are_asked_by_their_bounds_and_lists_carry_on():
    conversation = Recommender.fit(TEAS[["price"]]).start(settings=Settings(1, style=Style.CHOICE))
    cheapest = min(conversation.question)
    assert cheapest == Attribute("price", Bounds(at_most=cheapest.value.at_most))

    conversation.answer([cheapest])
    first = conversation.recommendations().index
    conversation.turn_down()

    assert set(TEAS.loc[first, "price"]) == {4.5}
    assert set(TEAS.loc[conversation.recommendations().index, "price"]) == {9.0}


def test_favourites_lead_to_their_like():
    listed = Recommender.fit(TEAS).start("a newcomer", favourites=["tea-0"]).recommendations(9).index

    assert sorted(listed) == sorted(TEAS.index[4::4])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Recommender.fit(pd.concat([TEAS, TEAS])), "no id may be there twice"),
        (
            lambda: Recommender.fit(TEAS, pd.DataFrame({"user": [1], "item": ["coffee"]})),
            "no item with the id 'coffee'",
        ),
        (lambda: Recommender.fit(TEAS, pd.DataFrame({"who": [1]})), "needs a user and an item"),
        (lambda: Recommender.fit(TEAS).start().answer([Attribute("size", "XL")]), "not about"),
        (lambda: Recommender.fit(TEAS).start().answer("yes"), "Answer with True, False, None"),
        (lambda: Recommender.fit(TEAS).start(favourites="tea-0"), "a list of ids"),
        (lambda: evaluate(TEAS, None, protocol="needs"), "must be one of fixed"),
        (lambda: Recommender.fit(TEAS, opinions=["mood"]), "a list of the items' columns"),
        (lambda: Settings(error_rate=0), "error_rate must be a number from 1e-06 to 0.49, not 0"),
        (lambda: Settings(questions=2.5), "questions must be a whole number"),
        (lambda: Settings(taste_weight=float("nan")), "taste_weight"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(EngineError, match=cause):
        call()


def test_an_item_that_goes_against_an_opinion_keeps_more_of_its_chance():
    def chance_of_the_last(**options):
        conversation = Recommender.fit(TEAS[["notes"]], **options).start()
        conversation.answer(conversation.question)
        return conversation.recommendations(40).iloc[-1]

    assert chance_of_the_last(opinions=["notes"]) > 1.1 * chance_of_the_last()


def test_a_request_is_understood_before_and_after_saving(tmp_path):
    names = [f"Blend {number}" for number in range(40)]
    teas = TEAS.assign(name=names, about=["Picked in the mountains" if n in (5, 6) else None for n in range(40)])
    encoder = WordEncoder(alpin="mountain")
    fitted = Recommender.fit(teas, text=["name", "about"], encoder=encoder)
    fitted.save(tmp_path / "teas")

    for recommender in (fitted, Recommender.load(tmp_path / "teas", encoder)):
        conversation = recommender.start()
        assert len(conversation.say("something alpine, price under 10, not smoky")) == 3
        assert conversation.recommendations().index[0] == "tea-5"
        assert set(TEAS.loc[conversation.recommendations().index, "price"]) == {9.0}
        assert conversation.say("Hello!") == []
    with pytest.raises(EngineError, match="fitted with an encoder"):
        Recommender.load(tmp_path / "teas")
    with pytest.raises(EngineError, match="list of the items' columns"):
        Recommender.fit(teas, text="name")


def test_an_answer_may_be_a_plain_yes_or_no_or_one_attribute():
    recommender = Recommender.fit(TEAS)

    def after(answer):
        conversation = recommender.start()
        conversation.answer(answer)
        return conversation.recommendations().to_dict()

    [asked] = recommender.start().question
    assert after(True) == after(asked) == after([asked]) != after([]) == after(False)
