import os
import subprocess
import sys

import pytest

from infoclust._utils.spinning import SHORT_WAITS

PROGRAM = "from infoclust.cli import main; main(['run', 'no such notebook']); import sklearn"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the report of GNU's OpenMP")
@pytest.mark.parametrize(
    ("chosen", "spins"),
    [({}, 2000), ({"GOMP_SPINCOUNT": "7"}, 7), ({"OMP_WAIT_POLICY": "PASSIVE"}, 0)],
)
def test_the_command_sets_openmp_up_before_it_loads(chosen, spins):
    others = {name: value for name, value in os.environ.items() if name not in SHORT_WAITS}
    environment = others | chosen | {"OMP_DISPLAY_ENV": "VERBOSE"}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True
    )
    assert f"GOMP_SPINCOUNT = '{spins}'" in done.stderr
