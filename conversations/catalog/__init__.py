"""Catalogues, items, attributes, profiles and ratings."""
