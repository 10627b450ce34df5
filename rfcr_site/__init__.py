"""Settings, URLs and the entry points of web and worker processes."""

import os

# A turn is too small to share between cores, and idle BLAS threads would spin against torch and the other processes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
