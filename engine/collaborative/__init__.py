"""Methods that ask nothing, and the embeddings that EAR builds on."""
