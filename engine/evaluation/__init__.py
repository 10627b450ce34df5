"""Simulated conversations under the papers' two protocols, and their metrics."""
