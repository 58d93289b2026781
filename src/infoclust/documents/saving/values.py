"""From Python values to JSON and arrays, and back.

None, booleans, numbers, strings and lists are themselves. Any other value is a JSON object with one
key, such as {"tuple": [1, 2]} or {"array": "7"}. {"object": 3} points into a list of objects, each
of which has a kind and a state, and points only at earlier ones.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from infoclust.documents.saving.kinds import KINDS, kind_of
from infoclust.documents.saving.models import ModelChoice, revision_of
from infoclust.text.embedders import Encodes, Transforms

type Json = bool | int | float | str | list[Json] | dict[str, Json] | None
type Arrays = dict[str, NDArray[Any]]

_LONGEST_EMPTY_AXIS = 100  # an empty array takes no room in a file, but its products would


@dataclass
class Encoder:
    """Collects the `objects` and the `arrays` of what it encodes, and the embedders `left_out`."""

    objects: list[Json] = field(default_factory=list)
    arrays: Arrays = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    _numbers: dict[int, int] = field(default_factory=dict)  # by id, so that shared parts stay so

    def encode(self, value: object) -> Json:
        match value:
            case np.generic():
                return self.encode(value.item())
            case None | bool() | int() | float() | str():
                return value
            case Path():
                return str(value)
            case bytes():
                return {"bytes": value.hex()}
            case list():
                return list(map(self.encode, value))
            case tuple():
                return {"tuple": self.encode(list(value))}
            case set() | frozenset():
                return {"set": self.encode(sorted(value))}
            case dict():
                return {"dict": [self.encode(list(pair)) for pair in value.items()]}
            case np.ndarray() if value.dtype.kind in "OU":
                return {"strings": self.encode(value.tolist())}
            case np.ndarray():
                self.arrays[key := str(len(self.arrays))] = np.asarray(value, order="C")
                return {"array": key}
        return self._object(value)

    def _object(self, value: Any) -> Json:
        if id(value) not in self._numbers:
            if (name := kind_of(value)) is None:
                if not isinstance(value, Encodes | Transforms):
                    raise ValueError(
                        f"A result that holds a {type(value).__name__} cannot be saved."
                    )
                self.left_out.add(type(value).__name__)
                return {"own embedder": type(value).__name__}
            state = {key: self.encode(part) for key, part in KINDS[name].state(value).items()}
            about = {"revision": revision_of(str(value.model))} if KINDS[name].loads_model else {}
            self._numbers[id(value)] = len(self.objects)
            self.objects.append({"kind": name, **about, "state": state})
        return {"object": self._numbers[id(value)]}


@dataclass
class Decoder:
    """Builds objects in turn. Each array serves once, so memory keeps in step with the file."""

    arrays: Arrays
    choice: ModelChoice
    objects: list[object] = field(default_factory=list)

    def add(self, entry: dict[str, Any]) -> None:
        kind = KINDS[entry["kind"]]
        state = {name: self.decode(part) for name, part in entry["state"].items()}
        if isinstance(state.get("embedder"), str):  # it would be loaded without being vetted
            raise ValueError("it has a bare name for an embedder")
        value = kind.restore(state)
        self.objects.append(
            self.choice.vet(value, entry["revision"]) if kind.loads_model else value
        )

    def decode(self, value: object) -> Any:
        match value:
            case list():
                return list(map(self.decode, value))
            case {"object": int(number)}:
                return self.objects[number]
            case {"array": str(key)}:
                array = self.arrays.pop(key)
                if array.size == 0 and max(array.shape) > _LONGEST_EMPTY_AXIS:
                    raise ValueError("it has an empty array of a huge shape")
                return array
            case {"strings": list(items)} if all(isinstance(item, str) for item in items):
                return np.array(items, dtype=object)
            case {"tuple": list(items)}:
                return tuple(map(self.decode, items))
            case {"set": list(items)}:
                return set(map(_key, items))
            case {"dict": list(pairs)}:
                return {_key(key): self.decode(part) for key, part in pairs}
            case {"own embedder": str()}:
                return self.choice.own()
        return _key(value)


def _key(value: object) -> object:
    """Decode a value that can be a key of a dict, and holds no object."""
    match value:
        case {"bytes": str(digits)}:
            return bytes.fromhex(digits)
        case {"tuple": list(items)}:
            return tuple(map(_key, items))
        case dict() | list():
            raise ValueError("it has a value of an unknown form")
    return value
