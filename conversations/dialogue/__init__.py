"""Conversations, their turns, and the visitor's pages."""
