"""Benchmarks behind `./run bench`. Each measures the product beside its reference, in the same run."""
