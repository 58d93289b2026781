import subprocess
import sys

import infoclust


def test_importing_the_package_or_the_command_loads_nothing_heavy():
    script = "import sys, infoclust.cli; print({'numpy', 'matplotlib', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_every_public_name_loads():
    assert [getattr(infoclust, name).__name__ for name in infoclust.__all__] == infoclust.__all__
