"""Model versions, and how they are made and loaded."""
