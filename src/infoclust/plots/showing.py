"""Put a figure in a notebook with its alternative text, either once or under sliders."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
from IPython import get_ipython
from IPython.display import display

from infoclust.course import in_batch_run


def show(description: str) -> None:
    """Do as `plt.show` does, and store `description` for readers who cannot see the figure."""
    figure, shell = plt.gcf(), get_ipython()
    formats: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    if shell:
        formats, metadata = shell.display_formatter.format(figure)
    if "image/png" not in formats:  # a script, or a backend that draws in a window
        plt.show()
        return
    metadata.setdefault("image/png", {})["alt"] = description
    display(formats | {"text/plain": description}, metadata=metadata, raw=True)
    plt.close(figure)


def slider(
    draw: Callable[..., object],
    description: str = "A figure that changes with the slider.",
    /,
    **options: Sequence[Any],
) -> None:
    """Give each keyword argument of `draw` a slider over its options, and redraw as it moves.

    Each slider starts at its middle option. Widgets swallow exceptions and can hang a batch run.
    So under `infoclust run` this shows a still picture of that starting position instead. It first
    calls `draw` at both ends of the sliders, so that a broken plot fails the run.
    """
    start = {name: values[len(values) // 2] for name, values in options.items()}

    def redraw(**values: Any) -> None:
        draw(**values)
        show(description)

    if in_batch_run():
        for end in (0, -1):
            with plt.ioff():
                draw(**{name: values[end] for name, values in options.items()})
                plt.gcf().draw_without_rendering()
            plt.close("all")
        redraw(**start)
        position = ", ".join(f"{name} = {value}" for name, value in start.items())
        print(f"A still picture, with {position}. Run this cell in Jupyter to get the slider.")
        return

    from ipywidgets import SelectionSlider, interact

    sliders = {
        name: SelectionSlider(options=list(values), value=start[name], continuous_update=False)
        for name, values in options.items()
    }
    interact(redraw, **sliders)
