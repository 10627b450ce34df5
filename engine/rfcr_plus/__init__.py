"""`rfcr-plus`, the default: a learned prior, a Bayesian belief, and questions chosen by what they would tell."""
