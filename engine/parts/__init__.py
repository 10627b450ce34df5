"""The pieces of a trained model, each stored as one safetensors file and served with NumPy alone."""
