"""How questions are worded until an admin says otherwise. They speak of a facet by its noun."""

import re
from functools import cache
from typing import NamedTuple

from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from conversations.catalog import kinds, nouns
from conversations.catalog.quantities import COUNTED, as_money
from conversations.catalog.text import name_key, spelling_key, words_of
from conversations.common.languages import ENGLISH, spoken
from engine.numbers import Ask

PLACEHOLDER = "{value}"
MIXED_PROMPT = gettext_noop("Which of these appeal to you?")


class Wording(NamedTuple):
    question: str
    prompt: str


# The first entry with a word of the facet's name applies.
_WORDINGS = {
    "price prices cost": Wording(
        gettext_noop("Are you looking to spend {value}?"), gettext_noop("How much would you like to spend?")
    ),
    "genre genres": Wording(
        gettext_noop("Are you in the mood for {value}?"), gettext_noop("What are you in the mood for?")
    ),
    "decade year": Wording(
        gettext_noop("Would you like something from {value}?"), gettext_noop("When should it be from?")
    ),
    "mood moods": Wording(gettext_noop("Do you want something {value}?"), gettext_noop("How should it feel?")),
    "theme themes": Wording(
        gettext_noop("Would you like a story about {value}?"), gettext_noop("What should it be about?")
    ),
    "director directors": Wording(
        gettext_noop("How about something directed by {value}?"), gettext_noop("Any of these directors?")
    ),
    "author authors artist writer": Wording(
        gettext_noop("How about something by {value}?"), gettext_noop("Anything by one of these?")
    ),
    "publisher": Wording(
        gettext_noop("Would you like something published by {value}?"), gettext_noop("Any of these publishers?")
    ),
    "brand brands vendor manufacturer company maker": Wording(
        gettext_noop("Would you like something from {value}?"), gettext_noop("Which brands do you like?")
    ),
    "color colour colors colours": Wording(
        gettext_noop("Would you like it in {value}?"), gettext_noop("Which colours would you like?")
    ),
    "size sizes": Wording(gettext_noop("Do you need it in size {value}?"), gettext_noop("Which sizes would do?")),
    "material materials": Wording(
        gettext_noop("Should it be made of {value}?"), gettext_noop("What should it be made of?")
    ),
    "rating score stars": Wording(gettext_noop("Should it be rated {value}?"), gettext_noop("How should it be rated?")),
    "language": Wording(gettext_noop("Would you like it in {value}?"), gettext_noop("Which languages would do?")),
    "country origin": Wording(
        gettext_noop("Would you like something from {value}?"), gettext_noop("Where should it be from?")
    ),
    "type types kind category categories domain domains department section segment": Wording(
        gettext_noop("Are you looking for {value}?"), gettext_noop("What are you looking for?")
    ),
    "tag tags keyword keywords": Wording(
        gettext_noop("Does “{value}” sound like what you want?"), gettext_noop("Which of these sound right?")
    ),
}

_ONLY_ALONE = ("type", "types", "kind", "domain", "section", "segment", "size", "rating", "score")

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


def default_wording(noun: str, of_numbers: bool = False) -> Wording:
    return Wording(*(with_noun(gettext(text), noun) for text in _usual_wording(noun, of_numbers)))


def limit_wording(noun: str, ask: Ask, unit: str) -> Wording:
    """For a facet of numbers on which people set a limit."""
    is_counted, should_be = noun in COUNTED, gettext("Should the {noun} be {value}?")
    question = gettext("Would {value} suit you?") if noun == unit else should_be
    if ask == Ask.SPAN:
        question = gettext("Is it for {value}?")
        prompt = gettext("For how many {noun}?") if is_counted or unit in ("", noun) else gettext("For what {noun}?")
    elif ask == Ask.BUDGET:
        question, prompt = gettext("Are you looking to spend {value}?"), _budget_prompt(noun)
    elif ask == Ask.AT_MOST and kinds.is_a_minimum_age(noun):
        question, prompt = gettext("Should it suit ages {value}?"), gettext("What age should it suit?")
    elif ask == Ask.AT_MOST:
        prompt = gettext("Do you have a limit on the {noun}?")
    elif is_counted or (not unit and _is_plural(noun)):
        prompt = gettext("How many {noun} do you need?")
    elif unit or kinds.is_a_sought_amount(noun):
        prompt = gettext("How much {noun} do you need?")
    else:
        prompt = gettext("What {noun} do you need?")
    return Wording(with_noun(question, noun), with_noun(prompt, noun))


def _budget_prompt(noun: str) -> str:
    if quantity := nouns.priced_quantity(noun):
        return gettext("What is your budget per %(quantity)s?") % {"quantity": quantity}
    return gettext("What is your budget?") if "price" in noun else gettext("What is your budget for {noun}?")


def _is_plural(noun: str) -> bool:
    """As "doors" is, but not "thickness", "radius" or "calories from fat"."""
    return bool(re.fullmatch(r"[a-z ]*[a-z]{2}[^siu ]s", noun))


def stored_wording(text: str) -> str:
    """A facet of topics is stored with the usual wording, which follows the language until an admin changes it."""
    return gettext(text) if text in (MIXED_PROMPT, _usual_wording("tag").question) else text


def with_noun(sentence: str, noun: str) -> str:
    """A language that would need the noun's gender puts it first instead, as in "Marke: Was darf es sein?"."""
    return str(capfirst(sentence.replace("{noun}", nouns.in_words(noun))))


@cache
def _usual_wording(noun: str, of_numbers: bool = False) -> Wording:
    words = words_of(noun)
    for names, wording in _WORDINGS.items():
        keys = set(words) & set(names.split())
        # "Miles per year" is no year, and "skin type" is not the type of the item.
        if keys and "per" not in words and (len(words) == 1 or keys.isdisjoint(_ONLY_ALONE)):
            return wording
    if noun in COUNTED or (of_numbers and _is_plural(noun)):
        return Wording(gettext_noop("Would {value} {noun} suit you?"), gettext_noop("How many {noun}?"))
    if of_numbers:
        return Wording(gettext_noop("Should the {noun} be {value}?"), gettext_noop("What should the {noun} be?"))
    return Wording(gettext_noop("Would you like {value} as the {noun}?"), gettext_noop("Which {noun} would you like?"))


def offers_a_choice(facet: str) -> bool:
    return not {"size", "sizes", "color", "colors", "colour", "colours"}.isdisjoint(words_of(facet))


def default_phrase(facet: str, value: str) -> str:
    if facet == "type":
        return _TYPE_PHRASES.get(spelling_key(value), "")
    if {"genre", "genres"} & set(words_of(facet)):
        return _GENRE_PHRASES.get(spelling_key(value), "")
    return f"the {value}" if re.fullmatch(r"\d{3}0s", value) else ""


def phrase_to_say(facet: str, value: str, phrase: str) -> str:
    """The default phrases are English, so another language does without them."""
    return phrase if spoken() == ENGLISH or phrase != default_phrase(facet, value) else ""


def label_of(noun: str, value: str, currency: str) -> str:
    """A value on its own, as on a button. A bare number or "yes" means nothing without its facet."""
    if noun == "price" and currency:
        return with_currency(value, currency)
    bare = re.fullmatch(
        r"(under |up to )?[\d.,-]+( to [\d.,-]+| or more)?|yes|no|true|false|(?!(?-i:[A-Z]{2})$)\w{1,2}|x[sl]",
        value,
        re.IGNORECASE,
    )
    return f"{nouns.in_words(noun)}: {value}" if bare and "year" not in words_of(noun) else value


def question_about(noun: str, own_template: str, phrase: str, currency: str) -> str:
    template = stored_wording(own_template) or _suited_to(phrase, noun)
    template = template or default_wording(noun, of_numbers=phrase.isdecimal()).question
    # `replace`, not `format`: the admin's wording is text, and never reaches into objects.
    return template.replace(PLACEHOLDER, with_currency(phrase, currency) if noun == "price" else phrase)


def _suited_to(phrase: str, noun: str) -> str | None:
    """For values that would read badly in their facet's usual question."""
    if name_key(phrase) == name_key(noun) or phrase.casefold() in (f"is {noun}", f"has {noun}"):
        return default_wording("tag").question  # a yes/no column, whose one value is its name
    if phrase.casefold() == "yes":
        return with_noun(gettext("Would you like it with {noun}?"), noun)
    if phrase.casefold() == "no":
        return with_noun(gettext("Would you like it without {noun}?"), noun)
    if noun in COUNTED and noun.removesuffix("s") in phrase.casefold():
        return gettext("Would {value} suit you?")
    return None


def with_currency(text: str, currency: str) -> str:
    return re.sub(r"\d[\d,.]*", lambda number: as_money(re.sub(r"(\.\d)$", r"\g<1>0", number[0]), currency), text)
