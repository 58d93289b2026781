"""The progress bar of a long job."""

from tqdm.auto import tqdm


def progress_bar(title: str, total: int, verbose: bool = True, **options: object) -> tqdm:
    """Return a bar that appears after a second, and goes when the job is done."""
    silence = {} if verbose else {"disable": True}  # or else TQDM_DISABLE decides
    return tqdm(desc=title, total=total, leave=False, delay=1, **options, **silence)
