"""Settings for every test process, and for the kernels that they start."""

import os

# The tests run in parallel already, and small matrices gain nothing from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
