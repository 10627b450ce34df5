"""How questions are worded until an admin says otherwise. They speak of a facet by its noun."""

import re
from functools import cache
from typing import NamedTuple

from conversations.catalog.quantities import COUNTED
from conversations.catalog.text import name_key, spelling_key, words_of

PLACEHOLDER = "{value}"
MIXED_PROMPT = "Which of these appeal to you?"


class Wording(NamedTuple):
    question: str
    prompt: str


# The first entry with a word of the facet's name applies.
_WORDINGS = {
    "price prices cost": Wording("Are you looking to spend {value}?", "How much would you like to spend?"),
    "genre genres": Wording("Are you in the mood for {value}?", "What are you in the mood for?"),
    "decade year": Wording("Would you like something from {value}?", "When should it be from?"),
    "mood moods": Wording("Do you want something {value}?", "How should it feel?"),
    "theme themes": Wording("Would you like a story about {value}?", "What should it be about?"),
    "director directors": Wording("How about something directed by {value}?", "Any of these directors?"),
    "author authors artist writer": Wording("How about something by {value}?", "Anything by one of these?"),
    "publisher": Wording("Would you like something published by {value}?", "Any of these publishers?"),
    "brand brands vendor manufacturer company maker": Wording(
        "Would you like something from {value}?", "Which brands do you like?"
    ),
    "color colour colors colours": Wording("Would you like it in {value}?", "Which colours would you like?"),
    "size sizes": Wording("Do you need it in size {value}?", "Which sizes would do?"),
    "material materials": Wording("Should it be made of {value}?", "What should it be made of?"),
    "rating score stars": Wording("Should it be rated {value}?", "How should it be rated?"),
    "language": Wording("Would you like it in {value}?", "Which languages would do?"),
    "country origin": Wording("Would you like something from {value}?", "Where should it be from?"),
    "type kind category categories": Wording("Are you looking for {value}?", "What are you looking for?"),
    "tag tags keyword keywords": Wording("Does “{value}” sound like what you want?", "Which of these sound right?"),
}

_ONLY_ALONE = ("type", "kind", "size", "rating", "score")

_GENRE_PHRASES = {
    spelling_key(genre): f"{article} {genre.lower()}".strip()
    for article, genres in {
        "a": "Comedy Drama Thriller Documentary Musical Mystery Romance Western Biography",
        "an": "Adventure",
        "some": "Action",
        "": "Fantasy Horror Sci-Fi Animation Film-Noir",
    }.items()
    for genre in genres.split()
} | {
    "crime": "a crime story",
    "war": "a war story",
    "children": "something for children",
    "kids": "something for children",
    "family": "something for the family",
    "imax": "an IMAX spectacle",
    "school": "a school story",
    "historical": "something historical",
    "supernatural": "something supernatural",
    "psychological": "something psychological",
}
_TYPE_PHRASES = {"movie": "a movie", "tv": "a TV series", "special": "a special", "ova": "an OVA", "ona": "an ONA"}


@cache
def default_wording(noun: str) -> Wording:
    words = words_of(noun)
    for names, wording in _WORDINGS.items():
        keys = set(words) & set(names.split())
        # "Miles per year" is no year, and "skin type" is not the type of the item.
        if keys and "per" not in words and (len(words) == 1 or keys.isdisjoint(_ONLY_ALONE)):
            return wording
    if noun in COUNTED:
        return Wording(f"Would {PLACEHOLDER} {noun} suit you?", f"How many {noun}?")
    return Wording(f"Would you like {PLACEHOLDER} as the {noun}?", f"Which {noun} would you like?")


def offers_a_choice(facet: str) -> bool:
    return not {"size", "sizes", "color", "colors", "colour", "colours"}.isdisjoint(words_of(facet))


def default_phrase(facet: str, value: str) -> str:
    if facet == "type":
        return _TYPE_PHRASES.get(spelling_key(value), "")
    if {"genre", "genres"} & set(words_of(facet)):
        return _GENRE_PHRASES.get(spelling_key(value), "")
    return f"the {value}" if re.fullmatch(r"\d{3}0s", value) else ""


def label_of(noun: str, value: str, currency: str) -> str:
    """A value on its own, as on a button. A bare number or "yes" means nothing without its facet."""
    if noun == "price" and currency:
        return with_currency(value, currency)
    bare = re.fullmatch(
        r"(under |up to )?[\d.,-]+( to [\d.,-]+| or more)?|yes|no|true|false|(?!(?-i:[A-Z]{2})$)\w{1,2}|x[sl]",
        value,
        re.IGNORECASE,
    )
    return f"{noun}: {value}" if bare and "year" not in words_of(noun) else value


def question_about(noun: str, own_template: str, phrase: str, currency: str) -> str:
    template = own_template or _suited_to(phrase, noun) or default_wording(noun).question
    # `replace`, not `format`: the admin's wording is text, and never reaches into objects.
    return template.replace(PLACEHOLDER, with_currency(phrase, currency) if noun == "price" else phrase)


def _suited_to(phrase: str, noun: str) -> str | None:
    """For values that would read badly in their facet's usual question."""
    if name_key(phrase) == name_key(noun) or phrase.casefold() in (f"is {noun}", f"has {noun}"):
        return default_wording("tag").question  # a yes/no column, whose one value is its name
    if phrase.casefold() == "yes":
        return f"Would you like it with {noun}?"
    if phrase.casefold() == "no":
        return f"Would you like it without {noun}?"
    if noun in COUNTED and noun.removesuffix("s") in phrase.casefold():
        return f"Would {PLACEHOLDER} suit you?"
    return None


def with_currency(text: str, currency: str) -> str:
    return re.sub(r"\d[\d,.]*", lambda number: currency + re.sub(r"(\.\d)$", r"\g<1>0", number[0]), text)
