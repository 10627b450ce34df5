"""Running the site: serving, health, tests and benchmarks."""
