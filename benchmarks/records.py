"""Keep a benchmark's table in docs/records, with the machine that it was measured on."""

import json
import os
import platform
from importlib.metadata import version
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "docs/records"


def machine():
    """Describe what decides the speed here."""
    import torch

    from infoclust._nn.devices import has_fast_bfloat16

    vectors = torch.backends.cpu.get_cpu_capability()
    bfloat16 = "and" if has_fast_bfloat16(torch.device("cpu")) else "and no"
    return (
        f"{os.process_cpu_count()} cores with {vectors} {bfloat16} bfloat16, "
        f"Python {platform.python_version()}, torch {version('torch').partition('+')[0]}"
    )


def write_record(name, table, seconds):
    """Write the table by rows; the levels of its index are joined by commas."""
    corner = ", ".join(filter(None, table.index.names))
    table = table.set_axis(
        [", ".join(map(str, key)) if isinstance(key, tuple) else key for key in table.index]
    )
    record = {
        "machine": machine(),
        "seconds": round(seconds),
        "corner": corner,
        "table": json.loads(table.to_json(orient="index", double_precision=4)),
    }
    (FOLDER / f"bench_{name}.json").write_text(json.dumps(record, indent=1) + "\n", "utf-8")
