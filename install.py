"""Build the virtual environment from the lock file. It needs only Python, so it runs on Windows.

python install.py                             the library, the command and JupyterLab
python install.py --editable ".[lab,dev]"     whatever else pip is to install
"""

import argparse
import platform
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def main(arguments: list[str]) -> None:
    """Create the environment if there is none, and install into it."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--venv", type=Path, default=ROOT / ".venv", help="the folder to build")
    parser.add_argument("--lock", type=Path, default=ROOT / "requirements.lock", help="versions")
    options, wanted = parser.parse_known_args(arguments)
    needed = (ROOT / ".python-version").read_text("utf-8").strip()
    if not platform.python_version().startswith(f"{needed}."):
        sys.exit(
            f"The locked libraries need Python {needed}, and this is {platform.python_version()}. "
            f"Run `python{needed} install.py`, or on Windows `py -{needed} install.py`."
        )
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit("torch has no build for Intel Macs. On Apple silicon, use an arm64 Python.")

    settings = options.venv / "pyvenv.cfg"
    if settings.exists() and f"= {needed}." not in settings.read_text("utf-8"):
        sys.exit(f"{options.venv} was built with another Python. Delete it, and try again.")

    python = options.venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists() or not any(options.venv.glob("*/pip*")):
        venv.create(options.venv, with_pip=True, symlinks=sys.platform != "win32")
    pip = [str(python), "-m", "pip", "install", "--quiet"]
    print(f"Installing into {options.venv}. The first time takes a few minutes.", flush=True)
    if platform.system() == "Linux" and not shutil.which("nvidia-smi"):
        version = re.findall(r"^torch==([\d.]+)", options.lock.read_text("utf-8"), re.MULTILINE)[0]
        if not any(options.venv.glob(f"lib/*/site-packages/torch-{version}*")):
            install_cpu_torch(pip, version)
    wanted = wanted or ["--editable", f"{ROOT}[lab]"]
    if subprocess.run([*pip, "--constraint", str(options.lock), *wanted]).returncode:
        sys.exit("The installation failed. README.md lists the platforms, and what the tests need.")


def install_cpu_torch(pip: list[str], version: str) -> None:
    """Look for torch's CPU build where pip is set up to look, and then in PyTorch's own index."""
    for source in ([], ["--index-url", CPU_INDEX, "--retries", "1", "--timeout", "15"]):
        command = [*pip, "--no-deps", f"torch=={version}+cpu", *source]
        if subprocess.run(command, capture_output=True).returncode == 0:
            return
    print("torch's CPU build is out of reach, so pip takes the CUDA build (3 GB).", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
