"""Trainers of the baselines' parts: one for rankers, and one each for policy gradient, DQN and the bandits."""
