"""Keeps catalogues in step with their shops: files fetched on a schedule, and sales that start and end."""
