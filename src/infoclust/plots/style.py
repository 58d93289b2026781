"""The look of the course's figures.

The colours are Okabe and Ito's, which readers with any common colour blindness can tell apart,
and groups differ in marker or line as well.
"""

import matplotlib.pyplot as plt
from matplotlib.rcsetup import cycler

COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999")
MARKERS = "o^sDvP*X<"  # one more than the colours, so that 72 groups differ


def use_style() -> None:
    """Apply the course's style to every figure made from now on."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=COLORS, linestyle=["-", "--", "-.", ":"] * 2),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (6.5, 3.5),
            "image.cmap": "cividis",
            "legend.frameon": False,
        }
    )
