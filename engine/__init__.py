"""The mathematics of RFCR. Nothing here imports Django.

`engine.library` takes pandas frames with your own ids. Everywhere else, items, attributes and users are row numbers.
"""

import os

# Read when torch loads. By default its threads spin for milliseconds after every small operation, which makes training
# five times slower whenever another process wants a core.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
# Huge pages for large tensors, as NumPy asks for by itself. Training on a million items takes far fewer page faults.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
