"""`infoclust notebooks`: copy the course out of the installed package."""

from argparse import Namespace

from infoclust.course.editions import copy_course


def main(arguments: Namespace) -> None:
    """Copy the notebooks, and name those that were there already."""
    copied, kept = copy_course(arguments.folder, student=arguments.student)
    edition = ", without solutions" if arguments.student else ""
    print(f"Copied {len(copied)} notebooks to {arguments.folder}{edition}.")
    if kept:
        caveat = " Any solutions in them are still there." if arguments.student else ""
        print(f"Already there, and left as they are: {', '.join(kept)}.{caveat}")
