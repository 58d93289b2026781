"""`infoclust notebooks`: copy the course out of the installed package."""

from argparse import Namespace

from infoclust.course.shelf import copy_course


def main(arguments: Namespace) -> None:
    """Copy the notebooks, and name those that were there already."""
    copied, kept = copy_course(arguments.folder)
    print(f"Copied {len(copied)} notebooks to {arguments.folder}.")
    if kept:
        print(f"Already there, and left as they are: {', '.join(kept)}.")
