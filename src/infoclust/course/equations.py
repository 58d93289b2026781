"""Equations as MathML, which browsers draw themselves, with no script and no network."""

from math_core import LatexToMathML

# Each common system has one of these fonts. Browsers need one to stretch sums and brackets.
STYLE = """
math {
  font-family: "STIX Two Math", "Cambria Math", "Latin Modern Math", "Noto Sans Math",
    "DejaVu Math TeX Gyre", math;
}
.equation { margin: 0.9em 0; padding: 0.2em 0; overflow-x: auto; overflow-y: hidden; }
"""


def mathml(tex: str, *, is_displayed: bool, is_strict: bool = False) -> str:
    """Return the HTML for an equation. If it is faulty, raise if `is_strict`, or else show its TeX.

    >>> mathml("x^2", is_displayed=False)
    '<math><msup><mi>x</mi><mn>2</mn></msup></math>'
    """
    converter = LatexToMathML(continue_on_error=not is_strict, allow_unreliable_rendering=True)
    html = converter.convert_with_local_state(tex, displaystyle=is_displayed)
    return f'<div class="equation">{html}</div>' if is_displayed else html
