"""The bundled sample: real films, with simulated ratings and conversations."""
