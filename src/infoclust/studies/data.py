"""The `dataset` parameter: a name, the user's own labelled file, or a list of those."""

from pathlib import Path
from typing import Any

from infoclust.datasets import DATASETS, Dataset, load_dataset
from infoclust.datasets.own import load_labelled


def choose_datasets(
    dataset: Any,
    *,
    texts: bool,
    text_column: str | None = None,
    label_column: str = "label",
    **sample: Any,
) -> dict[str, Dataset]:
    """Load each data set, by the name to show for it. `sample` goes to `load_dataset`."""
    chosen = {}
    for source in map(str, dataset if isinstance(dataset, list | tuple) else [dataset]):
        if source in DATASETS:
            name, data = source, load_dataset(source, **sample)
        elif Path(source).expanduser().exists():
            # With its suffix, "agnews.csv" is not taken for the data set that figures refer to.
            path = Path(source).expanduser().resolve()
            name = path.name + "/" * path.is_dir()
            data = load_labelled(path, label_column, text_column, texts=texts, **sample)
        else:
            raise ValueError(f"{source!r} is neither a file nor one of {', '.join(DATASETS)}.")
        if isinstance(data.data, list) != texts:
            raise ValueError(f"This notebook needs {'texts' if texts else 'numbers'}, not {name}.")
        if name in chosen:
            raise ValueError(f"Two of the data sets are called {name}.")
        if not 2 <= len(data.target_names) < len(data.target):
            raise ValueError(
                f"{name} has {len(data.target_names)} classes in {len(data.target)} rows. Scoring "
                "needs at least two, and fewer than rows: is label_column right?"
            )
        chosen[name] = data
    if not chosen:
        raise ValueError("dataset is an empty list.")
    return chosen
