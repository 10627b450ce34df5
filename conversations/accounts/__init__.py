"""Members, roles, guests and API keys."""
