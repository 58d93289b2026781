"""Keep a benchmark's table in docs/records, with the machine that it was measured on."""

import json
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "docs/records"
# These depend on the arithmetic, so a processor with bfloat16 writes a record of its own.
BY_ARITHMETIC = ("embedder", "reports", "scorer")


def has_bfloat16():
    import torch

    from infoclust._nn.devices import has_fast_bfloat16

    return has_fast_bfloat16(torch.device("cpu"))


def machine():
    """Describe what decides the speed here."""
    import torch

    about = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    names = re.findall(r"model name\s*: (.*)", about) or [platform.processor()]
    processor = re.sub(r"\((R|TM)\)| Processor", "", names[0])
    vectors = torch.backends.cpu.get_cpu_capability()
    bfloat16 = "and" if has_bfloat16() else "and no"
    return (
        f"{os.process_cpu_count()} cores of {processor}, using {vectors} {bfloat16} bfloat16, "
        f"Python {platform.python_version()}, torch {version('torch').partition('+')[0]}"
    )


def write_record(name, table, seconds):
    """Write the table by rows."""
    record = {
        "machine": machine(),
        "seconds": round(seconds),
        "corner": table.index.name or "",
        "table": json.loads(table.to_json(orient="index", double_precision=5)),
    }
    name += "_bfloat16" if name in BY_ARITHMETIC and has_bfloat16() else ""
    (FOLDER / f"bench_{name}.json").write_text(json.dumps(record, indent=1) + "\n", "utf-8")
