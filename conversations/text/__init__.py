"""Items' texts for the engine: the site's sentence encoder, and the vectors that it makes."""
