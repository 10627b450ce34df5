"""The rules read English. For a catalogue in another language, a request's small words are first put into English.

That covers plain refusals and limits, so that "ohne Nüsse" is never taken as a wish for nuts. It is no translation.
"""

import re

from engine.language.lexicon import Lexicon
from engine.language.request import Cue, Request
from engine.text.words import folded

NOTHING = "the"  # every rule passes over it
_NUMBER = r"(?= (?:[€$£] )?\d)"
_ELIDED = re.compile(r"(?:[dljn]|qu)['’](.+)")

# In order, and without accents. No English phrase has more words than what it replaces.
_SMALL_WORDS = {
    "de": {
        f"allergy {NOTHING} {NOTHING}": r"(?:mag|will|mochte|vertrage|esse) ich nicht(?! \w)",
        "allergy": "(?:allergie|unvertraglichkeit)(?! gegen)",
        "not over": "(?:nicht|kein\\w*) (?:mehr als|uber|teurer als)",
        "under": f"(?:bis zu|bis|unter|hochstens|maximal|weniger als){_NUMBER}",
        "min": f"(?:mindestens|wenigstens|ab){_NUMBER}",
        "over": f"(?:uber|mehr als){_NUMBER}",
        "between": "zwischen",
        "no": "ohne|kein(?:e[mnrs]?|s)?|nicht|nichts|niemals|weder|ausser|allergisch gegen|allergie gegen",
        "and": "und",
        "or": "oder|noch",
        "but": "aber|sondern",
        "for": "fur",
        NOTHING: "ich|wir|suchen?|mochte|will|mag|brauche|bitte|etwas|ein(?:e[mnrs]?)?|de[mnr]|die|das|mit|von|aus",
    },
    "fr": {
        "not over": "pas plus de",
        "min": f"(?:au moins|a partir de|pas moins de){_NUMBER}",
        "under": f"(?:moins de|jusqua|au plus|sous){_NUMBER}",
        "over": f"plus de{_NUMBER}",
        "between": "entre",
        "no": "sans|pas|aucune?|jamais|sauf|rien|allergique (?:a|aux?)",
        "and": "et",
        "or": "ou|ni",
        "but": "mais",
        "for": "pour",
        NOTHING: "je|nous|ne|cherche|veux|voudrais|aime|quelque chose|une?|les?|la|des?|du|avec|en",
    },
    "es": {
        "not over": "no mas de",
        "min": f"(?:al menos|por lo menos|como minimo|minimo|desde|a partir de|no menos de){_NUMBER}",
        "under": f"(?:menos de|hasta|como maximo|maximo|por debajo de){_NUMBER}",
        "over": f"mas de{_NUMBER}",
        "between": "entre",
        "no": "sin|nada|ningun[oa]?|nunca|excepto|salvo|alergi(?:a|c[oa]) al?",
        "and": "y",
        "or": "o|ni",
        "but": "pero",
        "for": "para",
        NOTHING: "yo|busco|quiero|necesito|gustan?|algo|un[oa]?s?|el|las?|los|del?|con|que|por|en",
    },
}
_CUES = {
    language: {english: Cue(pattern) for english, pattern in words.items()} for language, words in _SMALL_WORDS.items()
}


def put_into_english(request: Request, lexicon: Lexicon) -> set[int]:
    """Returns the places of the words that were replaced. Those in an attribute's name, as in "Sans gluten", stay."""
    if lexicon.language not in _CUES:
        return set()
    replaced: set[int] = set()
    typed = ["", *request.typed, ""]
    named = {
        at for at in range(len(request)) if {(*typed[at : at + 2],), (*typed[at + 1 : at + 3],)} & lexicon.word_pairs
    }
    for place in range(len(request)):
        if request.is_free(place, place + 1) and place not in named:
            elided = _ELIDED.fullmatch(folded(request.quote(place, place + 1)))
            # A spelling is mended towards English, which would spoil a foreign cue.
            request.words[place] = elided[1] if elided else request.typed[place]
    for english, cue in _CUES[lexicon.language].items():
        for start, end in request.find(cue):
            if named.isdisjoint(places := range(start, end)) and replaced.isdisjoint(places):
                words = english.split()
                request.words[start:end] = [NOTHING] * (len(places) - len(words)) + words
                replaced.update(places)
    return replaced
