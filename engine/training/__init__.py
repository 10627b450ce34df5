"""Fitting the parts of a model. The same torch code runs on CPU and CUDA."""
