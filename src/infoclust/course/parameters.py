"""A notebook's parameters: read strictly, because papermill only warns about a wrong one."""

import ast
import json
from collections.abc import Mapping
from typing import Any


def declared_parameters(notebook: Any) -> dict[str, Any]:
    """Return the names and default values in the cell tagged `parameters`."""
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    defaults = {}
    try:
        for statement in ast.parse(cells[0].source).body if cells else []:
            match statement:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    defaults[name] = ast.literal_eval(value)
                case _:
                    raise ValueError
    except (SyntaxError, ValueError):
        raise ValueError(
            "The parameters cell may only give names plain values, as in `seed = 0`: "
            "anything derived there would miss the overrides."
        ) from None
    return defaults


def parse_overrides(typed: Mapping[str, str], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Convert values typed on the command line to the types of their defaults.

    >>> parse_overrides({"quick": "false", "name": "007"}, {"quick": True, "name": "r2"})
    {'quick': False, 'name': '007'}
    """
    values = {}
    for name, text in typed.items():
        if name not in defaults:
            raise ValueError(
                f"The notebook has no parameter {name!r}. It has: {', '.join(defaults) or 'none'}."
            )
        default = defaults[name]
        value = text if isinstance(default, str) else _literal(text)
        allowed = {float: (float, int), tuple: (tuple, list)}.get(type(default), (type(default),))
        if default is not None and value is not None and type(value) not in allowed:
            raise ValueError(f"Parameter {name} needs a value like {default!r}, got {text!r}.")
        values[name] = value
    return values


def _literal(text: str) -> Any:
    """Read a value as JSON or Python spells it; anything else is a string."""
    for read in (json.loads, ast.literal_eval):
        try:
            return read(text)
        except (SyntaxError, ValueError):
            continue
    return text
