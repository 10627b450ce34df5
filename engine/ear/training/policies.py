"""REINFORCE after imitating Max Entropy (CRM, EAR, FPAN), and DQN (SCPR)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from engine.arrays import Floats, Indices
from engine.collaborative.training.ranking import frozen
from engine.conversation import LIST_LENGTH, Style
from engine.ear.acting import Acting, Situation
from engine.ear.policies import Policy
from engine.ear.training.rollouts import Arena, Experience, Rewards
from engine.training.config import Step
from engine.training.run import Run

EAR_REWARDS, EAR_DISCOUNT, EAR_HIDDEN = Rewards(0.99, 0.09, -0.01, -0.3), 0.7, 64
EPISODES_PER_STEP = 32
IMITATION_STEPS = 10  # on each batch of episodes and as many earlier ones

SCPR_REWARDS, SCPR_DISCOUNT, SCPR_HIDDEN = Rewards(1, 0.01, -0.1, -0.3), 0.999, 512
EPISODES_PER_TARGET, REPLAY, REPLAY_BATCH = 20, 50_000, 128


def reinforce(run: Run, strategy: type[Acting], style: Style = Style.YES_NO) -> Policy:
    arena, config = Arena(run, strategy, style, EAR_HIDDEN, EAR_REWARDS), run.config.policy
    _imitate_max_entropy(arena)

    def sample(situation: Situation, values: Floats) -> Indices:
        actions: Indices = (values + arena.random.gumbel(size=values.shape)).argmax(axis=1)
        return actions

    adam, rounds = (
        torch.optim.Adam(arena.weights, config.learning_rate),
        arena.rounds(config.episodes, EPISODES_PER_STEP),
    )
    for number in range(1, rounds + 1):
        experience = arena.play(EPISODES_PER_STEP, sample)
        returns = experience.rewards.copy()
        for at in range(len(returns) - 2, -1, -1):
            returns[at] += 0 if experience.last[at] else EAR_DISCOUNT * returns[at + 1]
        advantages = torch.as_tensor(returns - returns.mean(), device=run.device)
        _step(adam, -(_log_chances(arena.policy, experience) * advantages).mean())
        run.report(Step(arena.kind.name, number, rounds, 1 - experience.success_rate))
    return frozen(arena.policy)


def _imitate_max_entropy(arena: Arena) -> None:
    def teacher(situation: Situation, values: Floats) -> Indices:
        lists = arena.random.random(len(values)) * situation.candidates < LIST_LENGTH
        worth = np.column_stack([situation.entropies, np.where(lists, np.inf, -1)])
        actions: Indices = np.where(situation.allowed, worth, -np.inf).argmax(axis=1)
        return actions

    adam, lessons = torch.optim.Adam(arena.weights, 0.003), []
    for _ in range(arena.rounds(arena.run.config.policy.imitation_episodes, EPISODES_PER_STEP)):
        lessons.append(arena.play(EPISODES_PER_STEP, teacher))
        for at in (-1, *arena.random.integers(len(lessons), size=IMITATION_STEPS - 1)):
            _step(adam, -_log_chances(arena.policy, lessons[at]).mean())


def _log_chances(policy: Policy, experience: Experience) -> Tensor:
    values: Tensor = policy.values(experience.states).masked_fill(~experience.allowed, -torch.inf)
    return values.log_softmax(dim=1).gather(1, experience.actions[:, None])[:, 0]


def deep_q(run: Run, strategy: type[Acting]) -> Policy:
    arena, config = Arena(run, strategy, Style.YES_NO, SCPR_HIDDEN, SCPR_REWARDS), run.config.policy
    optimiser = torch.optim.RMSprop(arena.weights, config.learning_rate)
    rounds, memory = arena.rounds(config.episodes, EPISODES_PER_TARGET), list[Tensor]()

    def mostly_greedy(situation: Situation, values: Floats) -> Indices:
        explores = arena.random.random((len(values), 1)) < 0.05 + 0.85 * np.exp(-number * EPISODES_PER_TARGET / 200)
        actions: Indices = np.where(
            explores & situation.allowed, arena.random.random(values.shape) + 1e6, values
        ).argmax(axis=1)
        return actions

    for number in range(1, rounds + 1):
        experience = arena.play(EPISODES_PER_TARGET, mostly_greedy)
        rewards, last = (torch.as_tensor(array, device=run.device) for array in (experience.rewards, experience.last))
        new = [experience.states, experience.allowed, experience.actions, rewards, last]
        memory = [torch.cat(columns)[-REPLAY:] for columns in zip(memory, new, strict=True)] if memory else new
        states, allowed, actions, rewards, last = memory
        target = arena.policy_with([weight.detach().clone() for weight in arena.weights])
        for _ in range(EPISODES_PER_TARGET):
            at = torch.as_tensor(arena.random.integers(len(states), size=REPLAY_BATCH), device=run.device)
            following = (at + 1).clamp(max=len(states) - 1)
            future = target.values(states[following]).masked_fill(~allowed[following], -torch.inf).amax(dim=1)
            expected = rewards[at] + SCPR_DISCOUNT * future * ~last[at]
            _step(optimiser, huber_loss(arena.policy.values(states[at]).gather(1, actions[at, None])[:, 0], expected))
        run.report(Step(arena.kind.name, number, rounds, 1 - experience.success_rate))
    return frozen(arena.policy)


def _step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
