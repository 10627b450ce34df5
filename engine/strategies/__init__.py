"""Ways to hold a conversation. They run on NumPy and SciPy, and never import torch."""
