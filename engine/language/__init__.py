"""Reads a typed request as evidence. It knows the catalogue's words, and nothing of the belief."""
