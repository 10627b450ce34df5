"""How questions are worded until an admin says otherwise."""

import re
from functools import cache
from typing import NamedTuple

from conversations.catalog import limits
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
    "brand brands vendor manufacturer": Wording("Would you like something from {value}?", "Which brands do you like?"),
    "color colour colors colours": Wording("Would you like it in {value}?", "Which colours would you like?"),
    "size sizes": Wording("Do you need it in size {value}?", "Which sizes would do?"),
    "material materials": Wording("Should it be made of {value}?", "What should it be made of?"),
    "rating score stars": Wording("Should it be rated {value}?", "How should it be rated?"),
    "language": Wording("Would you like it in {value}?", "Which languages would do?"),
    "country": Wording("Would you like something from {value}?", "Where should it be from?"),
    "type category categories": Wording("Are you looking for {value}?", "What are you looking for?"),
    "tag tags keyword keywords": Wording("Does “{value}” sound like what you want?", "Which of these sound right?"),
}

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
def default_wording(facet: str) -> Wording:
    words = words_of(facet)
    for names, wording in _WORDINGS.items():
        if "per" not in words and not set(words).isdisjoint(names.split()):  # "miles per year" is no year
            return wording
    label = (" ".join(words) or facet)[: limits.FACET_LENGTH]  # without case, some letters become two
    if label in COUNTED:
        return Wording(f"Would {PLACEHOLDER} {label} suit you?", f"How many {label}?")
    return Wording(f"For {label}, would you like {PLACEHOLDER}?", f"What would you like for {label}?")


@cache
def is_telling(facet: str) -> bool:
    """Whether its value belongs on an item's card, where a title such as "Cinder" says too little."""
    return not {"type", "kind", "category", "brand", "vendor", "author", "director"}.isdisjoint(words_of(facet))


def offers_a_choice(facet: str) -> bool:
    return not {"size", "sizes", "color", "colors", "colour", "colours"}.isdisjoint(words_of(facet))


def default_phrase(facet: str, value: str) -> str:
    if facet == "type":
        return _TYPE_PHRASES.get(spelling_key(value), "")
    if {"genre", "genres"} & set(words_of(facet)):
        return _GENRE_PHRASES.get(spelling_key(value), "")
    return f"the {value}" if re.fullmatch(r"\d{3}0s", value) else ""


def label_of(facet: str, value: str, currency: str) -> str:
    """A value on its own, as on a button. A bare number or "yes" means nothing without its facet."""
    if facet == "price" and currency:
        return with_currency(value, currency)
    words = words_of(facet)
    bare = re.fullmatch(
        r"(under |up to )?[\d.,-]+( to [\d.,-]+| or more)?|yes|no|true|false|\w{1,2}", value, re.IGNORECASE
    )
    return f"{' '.join(words)}: {value}" if bare and "year" not in words else value


def question_about(facet: str, template: str, phrase: str, currency: str) -> str:
    if template == default_wording(facet).question:
        template = _suited_to(phrase, facet) or template
    # `replace`, not `format`: the admin's wording is text, and never reaches into objects.
    return template.replace(PLACEHOLDER, with_currency(phrase, currency) if facet == "price" else phrase)


def _suited_to(phrase: str, facet: str) -> str | None:
    """For values that would read badly in their facet's usual question."""
    label = " ".join(words_of(facet))
    if name_key(phrase) == name_key(facet):
        return default_wording("tag").question  # a yes/no column, whose one value is its name
    if phrase.casefold() in ("yes", "no"):
        return f"Would you like it {'with' if phrase.casefold() == 'yes' else 'without'} {label}?"
    if label in COUNTED and label.removesuffix("s") in phrase.casefold():
        return f"Would {PLACEHOLDER} suit you?"
    return None


def with_currency(text: str, currency: str) -> str:
    return re.sub(r"\d[\d,.]*", lambda number: currency + re.sub(r"(\.\d)$", r"\g<1>0", number[0]), text)
