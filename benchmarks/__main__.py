"""Run the named benchmarks, or all; print each table and keep it in results/bench/."""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

NAMES = (
    "calls",
    "commands",
    "scale",
    "kl",
    "scorer",
    "fit",
    "gemini",
    "gemini_equal",
    "gemini_explain",
    "gemini_scale",
    "consensus",
    "topics",
    "topics_scale",
    "embedder",
    "questions",
    "questions_scale",
    "new_subjects",
    "tables",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark named {', '.join(unknown)}")
    out = Path("results/bench")
    out.mkdir(parents=True, exist_ok=True)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in names:
        benchmark = import_module(f"benchmarks.{name}")
        table = benchmark.run()
        table.to_csv(out / f"{name}.csv")
        print(f"\n{benchmark.__doc__}\n{table.round(4).to_string()}", flush=True)
