"""The machinery behind the notebooks: finding, copying and running them, and their results."""

import os

# Set in the kernel of a notebook that `infoclust run` executes.
BATCH_VARIABLE = "INFOCLUST_BATCH"


def in_batch_run() -> bool:
    """Say whether this is a notebook that nobody is watching."""
    return BATCH_VARIABLE in os.environ
