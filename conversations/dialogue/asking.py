"""The next question. The owner's choices go first, and the strategy chooses the rest."""

from collections.abc import Iterator, Sequence

from conversations.catalog.models import OwnQuestion, Placement
from conversations.catalog.presenting import FacetLabel, question_text, reading_order
from conversations.dialogue import limits, own_answers
from conversations.dialogue.events import Asked, Contender, Option
from conversations.dialogue.replay import OPTION_IDS, ROW, Replay
from conversations.dialogue.transcript import Transcript
from conversations.serving.served import ServedModel
from engine.conversation import Kind, Move, Stage, Style
from engine.evidence import LimitEvidence

SETTLED = 0.9  # of the belief: an answer that so much of it already fits need not be asked for
OUT_OF_THE_QUESTION = 0.03  # and one that so little fits is no rival


def next_question(replay: Replay, transcript: Transcript, number: int) -> Asked | None:
    """None when it is time for a list."""
    left = replay.strategy.questions_left(ROW)
    is_shaped = left > 0 and not any(turn.is_list for turn in transcript.turns)

    def placed(placement: Placement) -> Iterator[Asked]:
        return _placed(placement, replay, transcript, number) if is_shaped else iter(())

    if first := next(placed(Placement.FIRST), None):
        return first
    always = list(placed(Placement.ALWAYS))
    if len(always) < left:
        if useful := next(placed(Placement.USEFUL), None):
            return useful
        if (move := replay.strategy.next_moves([ROW])[0]).is_question:
            return _asked(move, replay, number)
    return next(iter(always), None)


def takes_own_questions(replay: Replay) -> bool:
    """They are choices, and only a strategy that ranks by chances can weigh their answers."""
    return replay.strategy.settings.style != Style.YES_NO and replay.strategy.chances(ROW) is not None


def _placed(placement: Placement, replay: Replay, transcript: Transcript, number: int) -> Iterator[Asked]:
    """The questions that the owner has placed so, and that have not been answered."""
    served, answered = replay.served, transcript.answered
    if takes_own_questions(replay):
        for question in served.own_questions:
            is_open = question.placement == placement and all(turn.own_question != question.pk for turn in answered)
            if is_open and (asked := _own(question, replay, number)):
                yield asked
    for facet in served.facets.values():
        is_open = bool(placement) and facet.placement == placement and not _was_asked(facet, transcript)
        if is_open and (move := replay.strategy.question_about(ROW, facet.pk)):
            yield _asked(move, replay, number, f"The owner has it asked {placement.label.lower()}.")


def _was_asked(facet: FacetLabel, transcript: Transcript) -> bool:
    asked = (turn for turn in transcript.answered if turn.options and not turn.own_question)
    return any(turn.number_facet == facet.pk or turn.options[0].facet == facet.name for turn in asked)


def _own(question: OwnQuestion, replay: Replay, number: int) -> Asked | None:
    served, answers = replay.served, question.answers.all()
    options = [
        Option(
            OPTION_IDS + place, "", one.label, one.label, picture=one.picture, means=own_answers.meaning(one, served)
        )
        for place, one in enumerate(answers)
    ]
    if len(options) < 2 or (question.placement == Placement.USEFUL and _is_settled(options, replay)):
        return None
    return Asked(
        turn=number,
        kind=Kind.CHOICE.value,
        stage=Stage.OWNER.value,
        text=question.text,
        options=options,
        belief=replay.belief(),
        contenders=[],
        reason=f"The owner wrote it, to be asked {question.get_placement_display().lower()}.",
        served=served.record_key,
        own_question=question.pk,
        single=question.single,
        help=question.help,
    )


def _is_settled(options: Sequence[Option], replay: Replay) -> bool:
    """Whether what has been said leaves no real choice among the answers."""
    chances, served = replay.strategy.chances(ROW), replay.served
    assert chances is not None
    fitting = [own_answers.fitting(option.means, served) for option in options if option.means]
    shares = [float(chances[fits].sum()) for fits in fitting]
    telling = [share for share, fits in zip(shares, fitting, strict=True) if fits.sum() < served.graph.offer_count]
    return max(telling, default=0) >= SETTLED or max(shares, default=0) < OUT_OF_THE_QUESTION


def _asked(move: Move, replay: Replay, number: int, reason: str = "") -> Asked:
    served = replay.served
    if move.limits:
        facet = served.facets[move.limits[0].facet]
        text = limits.question(facet, served.graph.limits[facet.pk], move.limits)
        options = [_limit_option(place, limit, served) for place, limit in enumerate(move.limits)]
    else:
        facet = served.facets[served.graph.facets[move.attributes[0]]]
        labels = sorted(map(served.label_at, move.attributes), key=reading_order)
        text, options = question_text(labels), list(map(Option.of, labels))
    contenders = ((served.label_at(row), worth) for row, worth in move.contenders)
    return Asked(
        turn=number,
        kind=move.kind.value,
        stage=move.stage.value,
        text=text,
        options=options,
        belief=replay.belief(),
        contenders=[Contender(label.pk, str(label), round(worth, 4)) for label, worth in contenders],
        reason=reason or move.reason,
        served=served.record_key,
        number_facet=facet.pk if move.limits else None,
        of_span=any(limit.of_span for limit in move.limits),
        help=facet.help,
    )


def _limit_option(place: int, limit: LimitEvidence, served: ServedModel) -> Option:
    facet, [bounds] = served.facets[limit.facet], limit.bounds
    value, label = (say(facet, bounds, limit.of_span) for say in (limits.bare_words, limits.words))
    name = facet.noun(of_span=True) if limit.of_span else facet.name
    at_least, at_most = bounds.ends()
    return Option(OPTION_IDS + place, name, value, label, at_least, at_most, noun=facet.noun(limit.of_span))
