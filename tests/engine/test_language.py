import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine.arrays import sparse
from engine.evidence import AttributeEvidence, LimitEvidence
from engine.graph import Graph
from engine.language.critiques import critiques
from engine.language.lexicon import Lexicon, NumberFacet
from engine.language.reading import read
from engine.numbers import Ask
from engine.text.evidence import LikenessEvidence, RefusalEvidence, WordsEvidence
from engine.text.texts import ItemText, TextIndex
from engine.text.words import words_affirmed_in

OPINIONS = ("genre", "tag", "diet")
# Each has its facets of words, its facets of numbers, and a row for each item: title, description, values, numbers.
CATALOGS = {
    "laptops": (
        ("brand", "cpu", "gpu", "screen", "os"),
        (("price", "currency", Ask.BUDGET), ("ram", "GB", Ask.AT_LEAST), ("weight", "kg", Ask.AT_MOST),
         ("inches", "", 0)),
        """
        MacBook Air||Apple|Intel Core i5|Intel Iris|Retina|macOS|1100|8|1.3|13.3
        Swift 3||Acer|Intel Core i5|Intel Iris|Full HD|Windows 10|650|8|1.6|14
        Raider||MSI|Intel Core i7|Nvidia GTX 1060|4K Ultra HD|Windows 10|2100|32|3.1|17.3
        Yoga||Lenovo|Intel Core i7|Nvidia GTX 1050|Full HD Touchscreen|Windows 10|950|16|1.9|15.6
        Stream||HP|AMD A9|AMD Radeon|HD Touchscreen|No OS|250|4|1.1|11.6
        """,
    ),
    "games": (
        ("mechanic",),
        (("players", "", Ask.SPAN), ("max players", "", 0), ("play time", "", Ask.AT_MOST),
         ("min age", "", Ask.AT_MOST), ("year published", "year", 0), ("rating", "", 0)),
        """
        Harbour Lights||Dice Rolling,Trading|3|4|90|10|1995|7.1
        Outbreak||Cooperative Game|1|4|45|8|2008|7.6
        Whispers||Bluffing,Voting|4|10|15|6|2016|6.2
        Iron Roads||Worker Placement,Trading|2|5|180|14|2019|8.5
        """,
    ),
    "films": (
        ("genre", "tag", "decade"),
        (),
        """
        Matrix, The (1999)|A hacker wakes.|Sci-Fi,Action||1990s
        Memento (2000)|A grim mystery of murder.|Thriller||2000s
        Saw (2004)|A violent trap.|Horror||2000s
        Up (2009)|A house flies.|Children,Comedy|feel good|2000s
        It (2017)|A clown.|Horror||2010s
        Scary Movie (2000)|A spoof.|Comedy||2000s
        Heat (1995)|A heist.|Action||1990s
        Heat (1986)|A bodyguard.|Action||1980s
        Star Wars: Episode IV - A New Hope (1977)|Rebels.|Sci-Fi||1970s
        Godfather: Part II, The (1974)|A son.|Drama||1970s
        No Country for Old Men (2007)|A chase.|Thriller||2000s
        Amélie (Fabuleux destin d'Amélie Poulain, Le) (2001)|A waitress.|Romance,Comedy||2000s
        """,
    ),
    "meals": (
        ("restaurant", "extra", "persons"),
        (("weight", "g", Ask.AT_MOST),),
        """
        Whopper||Burger King|Lights|1|270
        Wrap||Chick Inn|Per person|2|180
        """ + "Chicken burger||Diner||1|200\n" * 5 + "Taco||Taco Hut||1|90\n" * 5 + "Bowl||Taco Hut||1|300\n" * 6,
    ),
    "recipes": (
        ("ingredient", "diet"),
        (),
        """
        Korma||Roasted cashews|
        Bakewell tart|With ground almonds.|Flour|
        Baked pears|With nutmeg.|Pear|Nut-free
        Rarebit|Cheddar on toast.|Mustard|
        """,
    ),
}  # fmt: skip


@cache
def lexicon_of(name):
    facets, numeric, lines = CATALOGS[name]
    rows = [line.strip().split("|") for line in lines.strip().splitlines()]
    attributes, pairs = {}, []
    for item, row in enumerate(rows):
        for facet, cell in zip(facets, row[2:], strict=False):
            pairs += [(item, attributes.setdefault((facet, one), len(attributes))) for one in cell.split(",") if one]
    links = sparse(*zip(*pairs, strict=True), (len(rows), len(attributes)))
    ids = np.arange(len(numeric)) + len(facets)
    graph = replace(
        Graph.of(links, np.array([facets.index(facet) for facet, _ in attributes])),
        opinions=np.array([facet in OPINIONS for facet, _ in attributes]),
        number_facets=ids,
        numbers=np.array([row[2 + len(facets) :] for row in rows], float).T,
        asks=np.array([ask for *_, ask in numeric], int),
        span_ends=np.array(
            [pk + 1 if ask == Ask.SPAN else -1 for pk, (*_, ask) in zip(ids, numeric, strict=True)], int
        ),
        texts=TextIndex.of([ItemText(*row[:2]) for row in rows]),
    )
    numbers = [
        NumberFacet(pk, noun, unit, ask == Ask.SPAN)
        for pk, (noun, unit, ask) in zip(ids.tolist(), numeric, strict=True)
        if pk not in graph.span_ends
    ]
    popularity = np.arange(len(rows), 0, -1.0)
    return Lexicon(graph, dict(enumerate(attributes)), numbers, popularity, lambda items: [rows[i][0] for i in items])


def described(evidence, lexicon):
    """Such as "price ..800!", where the mark is that of a must."""
    must, unwanted = "!" * evidence.must, "not " * (not evidence.wanted)
    match evidence:
        case AttributeEvidence():
            return unwanted + "/".join(sorted(lexicon.values[row][1] for row in evidence.attributes)) + must
        case LimitEvidence(bounds=[bounds]):
            [noun] = [facet.noun for facet in lexicon.numbers if facet.id == evidence.facet]
            return f"{unwanted}{noun} {'..'.join('' if end is None else f'{end:g}' for end in bounds.ends())}{must}"
        case RefusalEvidence():
            return f"no {evidence.text}{must}"
        case LikenessEvidence():
            return f"{unwanted}like {lexicon.titles(evidence.items)[0]}"
        case WordsEvidence():
            return f"“{evidence.text}”"


# A request, and what is understood by it.
REQUESTS = {
    "meals": """
        a burger → “burger”
        from Burger King → Burger King
        chicken → “chicken”
        light wrap → weight ..180; “wrap”
        tacos → Taco Hut; “tacos”
        from Taco Hut → Taco Hut
        2 persons → 2
        with lights → Lights
    """,
    "laptops": """
        light laptop under 800, at least 16GB → weight ..1.3; price ..800!; ram 16..!
        max €1,200 → price ..1200!
        1.200 euros at most → price ..1200!
        budget 1.5k → price ..1500!
        15k → price ..15000!
        eight hundred tops → price ..800!
        1,5 kg or less → weight ..1.5!
        3 lbs → weight ..1.361!
        800 pounds max → price ..800!
        between 500 and 700 → price 500..700!
        around 500 → price 420..580
        ideally under 700 → price ..700
        16GB → ram 16..!
        more than 8 gigs of RAM → ram 16..!
        256GB SSD → “256gb ssd”
        15 inch → inches 15..15.9!
        no 17 inch → not inches 17..17.9!
        weight no more than 2, price below 1000 → weight ..2!; price ..1000!
        I don't want a Lenovo that costs more than 900 → Lenovo; price ..900!
        no touchscreen under 900 → no touchscreen!; price ..900!
        I don't mind a heavy one, and I don't mind paying up to 1000 → price ..1000!
        nothing more expensive than 800 → price ..800!
        8GB isn't enough → ram 16..!
        I don't need more than 8GB →
        Apple is not an option → no apple!
        no laptops without an OS → no without an os!
        no Intel graphics → no intel graphics!
        not too expensive → price ..950
        nvidia touchscreen → Nvidia GTX 1050/Nvidia GTX 1060; Full HD Touchscreen/HD Touchscreen
        gtx 1060, 4k → Nvidia GTX 1060; 4K Ultra HD
        under 1050 → price ..1050!
        AMD processor → AMD A9
        lenvo or aple, must have Windows 10 → Apple/Lenovo; Windows 10!
        Acer only → Acer!
        no OS → No OS
        no Acer, HP or MSI, i7 → no acer!; no hp!; no msi!; Intel Core i7
        macbook air → “macbook air”
        like the macbook air but cheaper → like MacBook Air; price ..950!
    """,
    "games": """
        for 5 players → players 5..5!
        there are four of us and we have an hour → players 4..4!; play time ..60!
        2-4 players → players 2..2!; players 4..4!
        6+ people → players 6..!
        solo → players 1..1!
        no longer than an hour and a half → play time ..90!
        between 20 and 30 → play time 20..30!
        for my 8 year old → min age ..8!
        from the 90s → year published 1990..1999!
        after 2010, rated 8+ → year published 2011..!; rating 8..!
        nothing older than 2015 → year published 2015..!
        at least 7 out of 10 → rating 7..!
        set in the 1920s → “set in the 1920s”
        co-op without dice or trading → Cooperative Game; no dice!; no trading!
        short and recent → play time ..45; year published 2019..
    """,
    "films": """
        comdy → Comedy
        scifi → Sci-Fi
        sci fi thrillers → Sci-Fi; Thriller
        feel good → feel good
        funny, for kids → Comedy; Children
        a scary movie → Horror
        rom com → Comedy; Romance
        has to be a drama → Drama!
        horror, drama or action → Action/Drama/Horror
        90s action → 1990s!; Action
        before 1990 → 1970s/1980s!
        anything but horror → no horror!
        no horror, comedy → no horror!; Comedy
        less violent → no violent
        like Memento but not so grim → like Memento (2000); no grim
        I loved The Matrix (1999) → like Matrix, The (1999)
        like momento → like Memento (2000)
        I hated Saw → not like Saw (2004)
        I didn't like Saw or Heat → not like Saw (2004); not like Heat (1995)
        Heat (1986) was great → like Heat (1986)
        matrix, memento → like Matrix, The (1999); like Memento (2000)
        similar to star wars → like Star Wars: Episode IV - A New Hope (1977)
        i liked godfather 2 → like Godfather: Part II, The (1974)
        I loved Scary Movie → like Scary Movie (2000)
        something like up → like Up (2009)
        I loved it, and I saw it twice → “twice”
        No Country for Old Men → “No Country for Old Men”
        Hi! I'd like a cosy murder mystry, no horror. Thanks → no horror!; “cosy murder mystery”
        a comedy about a waitress → Comedy; “comedy about a waitress”
        I can't wait to see a thriller → Thriller
        I haven't seen many dramas → Drama
        I don't mind horror →
        no idea, not sure →
        hi, how are you? can you help me →
    """,
    "recipes": """
        a tart, no nuts or dairy → no nuts!; no dairy!; “tart”
        I'm alergic to nuts and eggs → no nuts!; no eggs!
        I can't eat cheese → no cheese!
        gluten and dairy free → no gluten!; no dairy!
        nut-free → Nut-free
        eggless → no egg!
        not too sweet → no sweet
    """,
}
CASES = [
    (name, *map(str.strip, line.split("→"))) for name, lines in REQUESTS.items() for line in lines.strip().splitlines()
]


@pytest.mark.parametrize(("name", "text", "expected"), CASES)
def test_a_request_is_understood(name, text, expected):
    lexicon = lexicon_of(name)
    assert "; ".join(described(one.evidence, lexicon) for one in read(text, lexicon)) == expected


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("recipes", "no nuts", ["Baked pears", "Rarebit"]),
        ("recipes", "lactose intolerant", ["Korma", "Bakewell tart", "Baked pears"]),
        ("laptops", "no intel", ["Stream"]),
        ("laptops", "not windows, no macs", ["Stream"]),
        ("games", "2 to 5 players", ["Iron Roads"]),
    ],
)
def test_musts_leave_the_right_items(name, text, left):
    lexicon = lexicon_of(name)
    violating = np.any([one.evidence.violators(lexicon.graph) for one in read(text, lexicon)], axis=0)
    assert lexicon.titles(np.flatnonzero(~violating)) == left


def test_chips_quote_the_request():
    found = read("A Lenvo for college, under €800, no Nvidia", lexicon_of("laptops"))
    assert [one.words for one in found] == ["Lenvo", "under €800", "no Nvidia", "college"]


def test_comparatives_go_by_the_items_shown():
    lexicon = lexicon_of("laptops")
    found = read("cheaper, lighter, more memory", lexicon, shown=[0, 1, 3])
    assert [described(one.evidence, lexicon) for one in found] == ["price ..650!", "weight ..1.3!", "ram 16..!"]


def test_critiques_are_those_that_leave_items():
    lexicon = lexicon_of("laptops")
    offered = critiques(lexicon, [4])  # the cheapest, lightest and smallest
    assert [one.words for one in offered] == ["More memory", "Bigger"]
    assert [one.evidence.violators(lexicon.graph).tolist() for one in offered] == [[False] * 4 + [True]] * 2
    assert critiques(lexicon, []) == []


def test_an_encoder_finds_near_synonyms():
    class Encoder:
        def request_vector(self, text):
            return np.array([text in ("horror", "macabre"), text == "drama"], np.float32)

    plain = lexicon_of("films")
    graph = replace(plain.graph, texts=replace(plain.graph.texts, encoder=Encoder()))
    lexicon = Lexicon(graph, plain.values, [], plain.popularity, plain.titles)
    assert [described(one.evidence, lexicon) for one in read("macabre", lexicon)] == ["Horror", "“macabre”"]


def test_what_a_text_says_is_absent_is_not_mentioned():
    assert words_affirmed_in("Nut-free cake with no eggs or milk. No Country") == ["cake", "with", "no", "country"]


@pytest.mark.parametrize("name", CATALOGS)
def test_any_text_is_read(name):
    lexicon, draw = lexicon_of(name), random.Random(0)
    pieces = [word for _, text, _ in CASES for word in text.split()]
    pieces += [
        *"§()\"'-/+<≥$€%\0\n½²٣ßİ漢🙂…ﷺ",
        "0",
        "00s",
        "9" * 400,
        "1.2.3",
        "1e9",
        "0kg",
        "(1999)",
        "a" * 500,
        "no",
        "or",
    ]
    texts = ["", " ", *((piece + " ") * 1000 for piece in ("no", "1", "like Up,", "not a", "90s or", "("))]
    texts += [draw.choice([" ", " ", ""]).join(draw.choices(pieces, k=draw.choice([1, 3, 8, 40]))) for _ in range(500)]
    for text in texts:
        found = read(text, lexicon, shown=[0, 1])
        assert sum(isinstance(one.evidence, WordsEvidence) for one in found) <= 1
        for evidence, words in found:
            assert words.strip(), text
            assert evidence.violators(lexicon.graph).shape == (lexicon.graph.item_count,)
            assert all(bounds.at_least <= bounds.at_most for bounds in getattr(evidence, "bounds", ())), text
