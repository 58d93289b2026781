"""Run the named benchmarks, or all; print each table and keep it in docs/records/."""

import argparse
from importlib import import_module

from benchmarks.common import timed
from benchmarks.records import machine, write_record

NAMES = (
    "calls",
    "commands",
    "reports",
    "scale",
    "kl",
    "scorer",
    "gemini",
    "gemini_explain",
    "gemini_scale",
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
    print(machine())
    for name in names:
        benchmark = import_module(f"benchmarks.{name}")
        table, seconds = timed(benchmark.run)
        write_record(name, table, seconds)
        print(f"\n{benchmark.__doc__}\n{table.round(4).to_string()}", flush=True)
