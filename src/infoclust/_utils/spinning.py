"""Keep idle threads from spinning, which slows a busy machine tenfold and more.

OpenMP's threads meet after every small operation of torch or scikit-learn. By default one that is
early spins for milliseconds, on a core that the late one needs. The libraries read these settings
when they load, so only a program that owns its process can choose them. To start another
with them, run `python -m infoclust._utils.spinning COMMAND...`.
"""

import os
import sys

SHORT_WAITS = {"GOMP_SPINCOUNT": "2000", "KMP_BLOCKTIME": "1", "OPENBLAS_THREAD_TIMEOUT": "16"}


def shorten_waits() -> None:
    """Apply `SHORT_WAITS` to this process and its notebook kernels, unless the user has chosen."""
    if "OMP_WAIT_POLICY" not in os.environ:
        for name, value in SHORT_WAITS.items():
            os.environ.setdefault(name, value)


if __name__ == "__main__":
    shorten_waits()
    os.execvp(sys.argv[1], sys.argv[1:])
