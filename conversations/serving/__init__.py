"""A trained model as it serves today's catalogue, and searching that catalogue."""
