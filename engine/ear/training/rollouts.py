"""Simulated multi-round conversations about validation pairs, recorded for a policy to learn from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from engine.arrays import Floats, Indices, Mask
from engine.collaborative.training.ranking import frozen
from engine.conversation import Opening, Style
from engine.data import history_of
from engine.ear.acting import Acting, Situation
from engine.ear.policies import Policy
from engine.evaluation.protocols import MULTI_ROUND_ACTIONS, converse
from engine.evaluation.simulator import SimulatedUser
from engine.evaluation.split import sample_pairs
from engine.model import Model
from engine.settings import Settings
from engine.training.run import Run
from engine.training.tensors import random_normal


class Rewards(NamedTuple):
    success: float
    yes: float
    miss: float  # a no, or a rejected list
    giving_up: float


@dataclass(frozen=True)
class Experience:
    """Every decision of some conversations, each conversation's in order."""

    states: Tensor
    allowed: Tensor
    actions: Tensor
    rewards: Floats
    last: Mask
    success_rate: float


class Arena:
    """Holds a policy's weights, and plays it through the very strategy that will serve it."""

    def __init__(self, run: Run, strategy: type[Acting], style: Style, hidden: int, rewards: Rewards) -> None:
        self.run, self.random, self.kind = run, np.random.default_rng(run.config.seed), strategy.policy_for(style)
        self._strategy, self._rewards, self._graph = strategy, rewards, run.train.graph
        self._settings = Settings(MULTI_ROUND_ACTIONS, style=style, action_limit=MULTI_ROUND_ACTIONS)
        self._vectors = run.part(strategy.needs[0])
        self._pairs = sample_pairs(run.validation).tolist()
        if not self._pairs:  # then strangers look for items at random
            self._pairs = [[None, item] for item in self.random.permutation(self._graph.item_count)[:200].tolist()]

        probe = self._batch(self.policy_with([None] * 4), [Opening()]).situation([0])
        shapes = (
            (probe.states.shape[1], hidden),
            (1, hidden),
            (hidden, probe.allowed.shape[1]),
            (1, probe.allowed.shape[1]),
        )
        scales = max(probe.states.shape[1], 1) ** -0.5, 0, hidden**-0.5, 0
        self.weights = [
            random_normal(*shape, scale, self.random, run.device).requires_grad_()
            for shape, scale in zip(shapes, scales, strict=True)
        ]

    @property
    def policy(self) -> Policy:
        """With tensors in its fields."""
        return self.policy_with(self.weights)

    def policy_with(self, weights: list[Any]) -> Policy:
        hidden, hidden_bias, output, output_bias = weights
        return self.kind(hidden, hidden_bias, output, output_bias, self._graph.facets)

    def rounds(self, episodes: int, batch_size: int) -> int:
        """How many batches make so many episodes, or fewer on little data."""
        return max(1, min(episodes, self.run.config.policy.episodes_per_pair * len(self._pairs)) // batch_size)

    def play(self, count: int, choose: Callable[[Situation, Floats], Indices]) -> Experience:
        """`choose` gets each situation and the policy's values of the actions, minus infinity for those ruled out."""
        pairs, policy = (
            [self._pairs[at] for at in self.random.integers(len(self._pairs), size=count)],
            frozen(self.policy),
        )
        ratings = self.run.train.ratings
        batch = self._batch(
            policy, [Opening() if user is None else Opening(history_of(ratings, user), user) for user, _ in pairs]
        )
        users = [SimulatedUser(self._graph, item, [int(self.random.integers(2**31))]) for _, item in pairs]
        decisions: list[list[tuple[Floats, Mask, int]]] = [[] for _ in pairs]

        def explore(situation: Situation, values: Floats) -> Indices:
            actions = choose(situation, values)
            for row, *decision in zip(situation.rows, situation.states, situation.allowed, actions, strict=True):
                decisions[row].append(tuple(decision))
            return actions

        batch.explorer = explore
        for row, user in enumerate(users):
            batch.take(row, user.opening())
        successes = converse(batch, users, ends=lambda user, move: user.target in move.items)

        rewards, last = [], []
        for row, made in enumerate(decisions):
            # A conversation's last action is always a list, and no decision. The decision before it earns its outcome.
            replies = [chosen for _, chosen in batch.transcripts[row][1 : len(made)]]
            rewards += [self._rewards.yes if chosen else self._rewards.miss for chosen in replies]
            rewards.append(self._rewards.success if row in successes else self._rewards.giving_up)
            last += [False] * len(replies) + [True]
        columns = zip(*(decision for made in decisions for decision in made), strict=True)
        states, allowed, actions = (torch.as_tensor(np.array(column), device=self.run.device) for column in columns)
        return Experience(
            states, allowed, actions, np.array(rewards, np.float32), np.array(last), len(successes) / count
        )

    def _batch(self, policy: Policy, openings: list[Opening]) -> Acting:
        return self._strategy(Model(self._graph, [self._vectors, policy]), self._settings, openings)
