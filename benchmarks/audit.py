"""Compares what a site has stored with what it acknowledged to a crowd."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.crowd import Crowd, Pair, Said
from benchmarks.report import Figure
from benchmarks.site import Site

_READ = """
import json
from conversations.catalog.models import Catalog, Rating
from conversations.dialogue.models import Conversation
from conversations.dialogue.storage import transcripts_of
from conversations.jobs.models import Job
catalog = Catalog.named("shop")
transcripts = transcripts_of(Conversation.objects.exclude(profile__external_id__in={erasable!r}))
ratings = Rating.objects.current(catalog).values_list("profile__external_id", "item__external_id", "value", "reaction")
print(json.dumps({{
    "answers": [[str(pk), turn.number, turn.answer] for pk, held in transcripts.items() for turn in held.answered],
    "ratings": list(ratings),
    "jobs": [
        [job.kind, job.status, job.attempt, job.created_at.timestamp(), job.finished_at and job.finished_at.timestamp()]
        for job in Job.objects.order_by("pk")
    ],
    "versions": catalog.versions.count(),
    "generation": catalog.generation,
}}))
"""


class StoredJob(NamedTuple):
    kind: str
    status: str
    attempt: int
    created: float  # Unix seconds
    finished: float | None


@dataclass(frozen=True)
class Stored:
    answers: Counter[tuple[str, int, str]]
    ratings: dict[Pair, Said]
    jobs: list[StoredJob]
    versions: int
    generation: int

    @classmethod
    def read(cls, site: Site, erasable: list[str]) -> "Stored":
        """Leaves out the answers of users who may have been erased."""
        found = json.loads(site.python(_READ.format(erasable=erasable)))
        ratings = {(user, item): (value, reaction) for user, item, value, reaction in found["ratings"]}
        jobs = [StoredJob(*job) for job in found["jobs"]]
        return cls(Counter(map(tuple, found["answers"])), ratings, jobs, found["versions"], found["generation"])

    def lacks(self, ratings: Mapping[Pair, Said]) -> int:
        return sum(self.ratings.get(pair) != said for pair, said in ratings.items())

    def graded_pairs(self) -> set[Pair]:
        """Those with a grade, as in the files."""
        return {pair for pair, (grade, _) in self.ratings.items() if grade is not None}

    def overlaps(self, moments: Collection[float]) -> str:
        """How many of the moments fell while the last import, and the last training, was queued or running."""
        last = {job.kind: job for job in self.jobs}
        counts = [
            sum(job.created < moment < (job.finished or float("inf")) for moment in moments)
            for job in (last["import"], last["train"])
        ]
        return f"{counts[0]:,} during the import, {counts[1]:,} during the training"


def answers_kept(title: str, crowd: Crowd, stored: Stored) -> Figure:
    given = Counter(crowd.answers)
    wrong = ((given - stored.answers) + (stored.answers - given)).total()
    return Figure(f"{title}: answers lost, doubled or changed", wrong, f"of {given.total():,} acknowledged", at_most=0)


def ratings_kept(title: str, crowd: Crowd, stored: Stored) -> Figure:
    beside = f"of {len(crowd.ratings):,} acknowledged; {stored.overlaps(crowd.rated_at.values())}"
    return Figure(f"{title}: ratings lost or changed", stored.lacks(crowd.ratings), beside, at_most=0)


def erased_stay_gone(title: str, crowd: Crowd, stored: Stored) -> Figure:
    """Their own traffic only reacts, so any grade of theirs is from a file."""
    back = {user for user, _ in stored.graded_pairs()}.intersection(crowd.erased)
    beside = f"of {len(crowd.erased):,} erased; {stored.overlaps(crowd.erased_at)}"
    return Figure(f"{title}: erased users with old ratings", len(back), beside, at_most=0)


def files_applied(title: str, stored: Stored, pairs: Collection[Pair], rounds: int) -> Figure:
    """After so many imports and trainings, each of the pairs must have a rating, and no other pair a grade."""
    wrong = [
        Counter(job.kind for job in stored.jobs if job.status == "done") != {"import": rounds, "train": rounds},
        stored.versions != rounds,
        stored.generation != rounds,
        not stored.graded_pairs() <= set(pairs) <= stored.ratings.keys(),
    ]
    beside = f"jobs restarted {sum(job.attempt - 1 for job in stored.jobs)} times"
    return Figure(f"{title}: signs of a job stuck or applied twice", sum(wrong), beside, at_most=0)
