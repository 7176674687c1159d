"""Accuracy and speed on the public data, beside the peers. Run each module as a script."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, here and in every process started from here
