"""Evaluations with simulated users, and A/B tests with real ones."""
