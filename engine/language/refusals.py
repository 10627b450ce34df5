"""Reads what a person doesn't want: a cue such as "no" or "allergic to", and the list of things that it governs."""

from collections.abc import Iterator
from itertools import takewhile

from engine.language.attributes import Mention
from engine.language.lexicon import Lexicon
from engine.language.request import Cue, Request
from engine.language.vocabulary import FAMILIES, SYNONYMS, THINGS
from engine.text.evidence import RefusalEvidence
from engine.text.words import stems_in, stems_of, words_in

NOT = "(?:not|no|never|cannot|(?:do|does|did|is|are|was|ca|wo|would|should|must|could)nt)"
LONGEST_PHRASE = 3
_FAMILIES = dict(zip(stems_of(list(FAMILIES)), FAMILIES.values(), strict=True))
_FOODS = {*_FAMILIES, *(stem for phrases in FAMILIES.values() for stem in stems_in(" ".join(phrases)))}

_INDIFFERENT = Cue(f"{NOT} (?:really )?(?:mind|care(?! for)|fussed|bothered|worried|matter|need|have to be)")
_UNIMPORTANT = Cue(
    r"\w+ (?:(?:doesnt|does not|dont) matter|(?:is no|isnt an?|is not an?) (?:object|issue|problem|concern))"
)
_TOLERANCE_ENDS = Cue(r"[,.;:!?§]|but|as long|so long|just|i|if its? (?:has|is) not")
_MORE_THAN = Cue(r"\w+ than|over|above")
_NO_REFUSAL = Cue(f"""
    {NOT} (?:(?:really|too|very|so|quite|even) )?(?:idea|clue|sure|certain|know|wait|problems?|worries|
    preferences?|picky|fussy|against|opposed|only|just|seen|decide|remember|think of|believe|get enough|go wrong|
    beat|necessarily|bad|thanks|thank you|limit|allergic|hate|stop|put (?:it )?down)|
    (?:havent|never|(?:have|ive) not) (?:seen|read|played|tried|watched|heard|had)|why not|
    not in a (?:rush|hurry)|if not|or not|feel free
""")
_REFUSAL = Cue(f"""
    (?:anything|everything|any \\w+|all) (?:but|except)|(?:other|rather) than|apart from|aside from|instead of|
    (?:allergic|intolerant|sensitive|allergy|allergies|averse) to|(?:sick|tired|bored) (?:and tired )?of|
    (?:stay|steer|keep) (?:away|clear) (?:from|of)|free (?:of|from)|(?:ran|run|
    im|am) out of|fed up with|(?:bad \\w+|trouble|problems|issues) with|
    leave out|
    {NOT}|without|non|nothing|none|neither|except|excluding|exclude|avoid|avoids|avoiding|skip|minus|sans|zero|
    hates?|hated|dislikes?|disliked|detests?|despise|refuse|loathe|less|fewer|low(?: in| on)?|too(?= \\w)
""")
_SOFTLY = Cue("less|fewer|low|too|so|very|overly|much|many|lots?|super|rather|prefer|preferably|ideally|keen|crazy")
# What may stand between a cue and the thing refused.
_BRIDGE = Cue(r"""
    (?:want|wants|wanna|like|likes|enjoy|need|have|has|having|eat|eating|drink|do|stand|handle|tolerate|take|use|uses|
    using|contain|contains|containing|include|includes|involve|involving|require|requires|be|get|buy|see|watch|read|
    play|show|give|suggest|recommend|care for|interested in|into|keen on|crazy about|comfortable with|looking for|
    in the mood for|(?:a )?(?:big |huge )?fans? of|a lot of|lots of|made|set|written|taste|tastes|really|
    particularly|too|so|very|overly|super|as|that|thats|is|are|much|many|more|any|anything|something|a|an|the|another|
    some|those|to|me|it|with|of|from|by|about|in|on|at all|even|added|for|run|runs|running|roasted|grown|
    (?:book|game|movie|film|laptop|coffee|recipe|dish)e?s?(?= \w)(?! n?or| and))
""")
_TAKES_A_LIST = Cue(r"exclud\w+|avoid\w*|hates?|dislikes?|allergic|like|stand|eat|except")
_BEFORE_A_VERB = Cue("never|cannot|(?:do|does|did|ca|wo|would|could)nt")
_AFTERWARDS = Cue(r"""
    free(?! \w+ing| of| from)|allergy|allergies|intolerant|intolerance|
    (?:is|are) (?:a no|a deal ?breaker|out of the question|out(?! \w))|(?:is not|isnt|are not|arent) an option
""")
_REFUSABLE = ("coffee", "plays", "novels")  # elsewhere these say nothing
_OR = Cue("(?:, )?n?or|/|and / or")
_AND = Cue("(?:, )?and|,")


def drop_false_cues(request: Request) -> list[int]:
    """Takes negations that refuse nothing. Returns the places of what is merely put up with, after "I don't mind"."""
    for cue in (_UNIMPORTANT, _NO_REFUSAL):
        for start, end in request.find(cue):
            request.take(start, end)
    tolerated: list[int] = []
    for start, end in request.find(_INDIFFERENT):
        request.take(start, end)
        places = list(takewhile(lambda place: not request.at(place, _TOLERANCE_ENDS), range(end, len(request))))
        if any(request.at(place, _MORE_THAN) for place in places):  # to put up with more is not to ask for it
            request.take(end, places[-1] + 1)
        tolerated += places
    return tolerated


def read_refusals(request: Request, lexicon: Lexicon, mentions: list[Mention]) -> None:
    reader = _Reader(request, lexicon, [one for one in mentions if request.is_free(one.start, one.end)])
    for start, end in request.find(_AFTERWARDS):
        if not reader.is_in_a_name(start, end) and request.is_telling(start - 1):
            reader.refuse_backwards(start, end)
    for place, word in enumerate(request.words):
        if word.endswith("less") and stems_of([food := word.removesuffix("less")])[0] in _FOODS:
            request.take(place, place + 1, reader.refusal([food], None, must=True))
        elif word.startswith("non") and place not in reader.mentions and lexicon.names.named_by([word[3:]]):
            request.take(place, place + 1, reader.refusal([word[3:]], None, must=True))
    for start, end in request.find(_REFUSAL):
        if not reader.is_in_a_name(start, end):
            reader.refuse_forwards(start, end)


class _Reader:
    def __init__(self, request: Request, lexicon: Lexicon, mentions: list[Mention]) -> None:
        self.request, self.lexicon = request, lexicon
        self.mentions = {place: mention for mention in mentions for place in range(mention.start, mention.end)}

    def is_in_a_name(self, start: int, end: int) -> bool:
        """As with the attributes "No OS" and "Gluten-free"."""
        mention = self.mentions.get(start)
        return mention is not None and mention.end - mention.start > end - start

    def refuse_backwards(self, cue: int, end: int) -> None:
        """As in "gluten and dairy free"."""
        request, places = self.request, [cue - 1]
        while request[places[-1] - 1] in ("and", "or", ",", "/") and self._kind(places[-1] - 2) == "food":
            places.append(places[-1] - 2)
        refusals = [self.refusal([request[place]], self.mentions.get(place), must=True) for place in places[::-1]]
        for refusal in refusals:
            request.take(places[-1], end, refusal, words=f"no {refusal.text}")

    def refuse_forwards(self, cue: int, start: int) -> None:
        request = self.request
        opening, start = start, self._past_bridge(start)
        if request[cue] == "too" and start > opening:
            return  # a slip for "to"
        if start == opening and request.at(cue, _BEFORE_A_VERB) and not self._kind(start):
            return  # as in "I can't name one"
        must = not any(request.at(place, _SOFTLY) for place in range(max(cue - 1, 0), start))
        of_any_kind = any(request.at(place, _TAKES_A_LIST) for place in range(cue, start))
        for first, last in list(self._list_at(start, of_any_kind)):
            mention = self.mentions.get(last - 1) or self.mentions.get(first)
            refusal = self.refusal(request.words[first:last], mention, must)
            words = request.quote(cue, last) if first == start else f"{'no' if must else 'less'} {refusal.text}"
            request.take(cue, last, refusal, words=words)

    def refusal(self, words: list[str], mention: Mention | None, must: bool) -> RefusalEvidence:
        names, graph, text = self.lexicon.names, self.lexicon.graph, " ".join(words)
        family = _FAMILIES.get(" ".join(stems_of(words)), ())
        rows = set(mention.rows) if mention else names.near(text)
        if not family and rows and all(names.is_filled(row) and not graph.opinions[row] for row in rows):
            # The catalogue says who has such a fact. "No dark roast" has nothing against dark chocolate.
            facets = {graph.facets[row] for row in rows}
            related = names.containing(words) or names.containing(words[:-1])
            rows |= {row for row in related if graph.facets[row] in facets}
            phrases = [text] if len(words) == 1 and not all(map(names.is_listed, rows)) else []
        else:
            phrases = [text, *family, *SYNONYMS.get(text, ()), *self._nouns_for(text)]
            rows.update(*(names.containing(phrase.split()) for phrase in phrases))
            rows = {row for row in rows if not _says_absent(self.lexicon.values[row][1], text)}
        return RefusalEvidence(
            text=text,
            phrases=tuple(filter(words_in, dict.fromkeys(phrases))),
            attributes=tuple(sorted(rows)),
            must=must,
        )

    def _past_bridge(self, place: int) -> int:
        while place not in self.mentions and (length := self.request.at(place, _BRIDGE)):
            place += length
        return place

    def _list_at(self, start: int, of_any_kind: bool) -> Iterator[tuple[int, int]]:
        """An "or" always carries a refusal on. After a mere "no", a comma or "and" does so only to a like thing."""
        request = self.request
        while (end := self._phrase_end(start)) > start:
            yield start, end
            end += request[end] in THINGS
            if length := request.at(end, _OR):
                start = self._past_bridge(end + length)
                continue
            following = end + request.at(end, _AND)
            alike = self._kind(start) == self._kind(following)
            goes_on = (alike or of_any_kind) if self._list_closes(end) else (alike and self._is_factual(start))
            if following == end or not goes_on:
                return
            start = following

    def _list_closes(self, place: int) -> bool:
        """Whether an "and" or an "or" follows, with nothing but phrases and commas before it."""
        while self.request[place] == ",":
            place = self._phrase_end(place + 1)
        return self.request[place] in ("and", "or", "nor")

    def _phrase_end(self, start: int) -> int:
        request, end = self.request, start
        while end < start + LONGEST_PHRASE and request.is_free(end, end + 1):
            if mention := self.mentions.get(end):
                if end > start and self._kind(start) == "food":
                    break
                if self._kind(end) != "food" or mention.end > end + 1:
                    return mention.end
            if not (request.is_telling(end) or (end == start and request[end] in _REFUSABLE)) or request.at(
                end, _REFUSAL
            ):
                break
            end += 1
        return end

    def _kind(self, place: int) -> str:
        if stems_of([self.request[place]])[0] in _FOODS:
            return "food"
        mention = self.mentions.get(place)
        return self.lexicon.values[min(mention.rows)][0].rstrip("0123456789") if mention else ""

    def _is_factual(self, place: int) -> bool:
        """Both are refused in "no Dell, HP", whereas "no horror, comedy" may well ask for a comedy."""
        row = min(self.mentions[place].rows) if place in self.mentions else None
        return self._kind(place) == "food" or (row is not None and not self.lexicon.graph.opinions[row])

    def _nouns_for(self, adjective: str) -> list[str]:
        """Such as "smoke" for "smoky", if the catalogue has the word."""
        root = adjective[:-1] if adjective.endswith("y") and len(adjective) > 4 and adjective.isalpha() else ""
        nouns = [root, f"{root}e"] if root else []
        return [
            noun for noun, stem in zip(nouns, stems_of(nouns), strict=True) if self.lexicon.graph.texts.count_with(stem)
        ]


def _says_absent(value: str, refused: str) -> bool:
    """Whoever refuses nuts has nothing against "Nut-free"."""
    words = words_in(value)
    return (
        words[-1:] == ["free"] or words[:1] in (["no"], ["non"], ["ohne"], ["sans"], ["sin"])
    ) and words != words_in(refused)
