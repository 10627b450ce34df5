"""Plumbing that several apps share."""
