"""How a notebook hands its results to `infoclust run`: as an output of its own media type."""

import json
import math
from typing import Any

from infoclust._utils.extras import require_course

_MEDIA_TYPE = "application/vnd.infoclust.results+json"


def record(**results: Any) -> None:
    """Store named results in the notebook; `infoclust run` gathers them into its JSON file.

    Parameters
    ----------
    **results : number, str, array, pandas object, or a list or dict of those
        The results, by name. A DataFrame is stored by rows. NaN and infinity are stored as null.

    Examples
    --------
    >>> record(nmi=0.72, sizes=[120, 80])  # doctest: +ELLIPSIS
    {...'Recorded: nmi, sizes'}
    """
    require_course("Recording results", "IPython")
    from IPython.display import display

    display(result_bundle(results), raw=True)


def result_bundle(results: dict[str, Any]) -> dict[str, Any]:
    """Return the output that holds `results`, by media type."""
    values = json.loads(json.dumps(_plain(results)))  # fails here if something cannot be stored
    return {_MEDIA_TYPE: values, "text/plain": f"Recorded: {', '.join(results)}"}


def is_spread(value: Any) -> bool:
    """Say whether a recorded value is a mean with its standard deviation."""
    return isinstance(value, dict) and list(value) == ["mean", "sd"]


def cell_text(value: Any) -> str:
    """Write one cell of a table: a number with one decimal, a {"mean", "sd"} with both.

    >>> [cell_text(value) for value in (1.26, {"mean": 5.0, "sd": 0.31}, None, "yes", {"a": 1})]
    ['1.3', '5.0 ± 0.3', '', 'yes', "{'a': 1}"]
    """
    if is_spread(value):
        return " ± ".join(filter(None, map(cell_text, value.values())))
    if isinstance(value, float):
        return f"{value:z.1f}" if math.isfinite(value) else ""
    return "" if value is None else str(value)


def recorded(notebook: Any) -> dict[str, Any]:
    """Gather everything that an executed notebook passed to `record`."""
    results: dict[str, Any] = {}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            results |= output.get("data", {}).get(_MEDIA_TYPE, {})
    return results


def _plain(value: Any) -> Any:
    if hasattr(value, "to_dict"):
        value = value.to_dict("index") if value.ndim == 2 else value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
