"""Whether the first of some rows is their header, or only their first row of data."""

from itertools import zip_longest

from infoclust.files.cells import (
    SAMPLE_ROWS,
    Row,
    are_numbers,
    is_blank,
    is_heading,
    is_missing,
    is_number,
    names_texts,
)


def is_evident_header(rows: list[Row]) -> bool:
    """Look for a usual heading or a word above numbers, and for no bare number above numbers."""
    columns = columns_of(rows)
    tops = [top for top, *rest in columns if are_numbers(rest) and not is_missing(top)]
    has_heading = any(is_heading(top) and top not in rest for top, *rest in columns)
    has_word = any(not any(map(str.isdigit, str(top).split()[0])) for top in tops)
    return (has_heading or has_word) and not any(map(_is_bare_number, tops))


def is_likely_header(rows: list[Row]) -> bool:
    """Look for weaker signs, which are enough if the user is told."""
    columns = columns_of(rows)
    tops = [column[0] for column in columns]
    has_unnamed_index = is_blank(tops[0]) and are_numbers(columns[0])  # as pandas writes it
    if has_unnamed_index or any(map(names_texts, tops)):
        return True
    are_single_words = all(len(str(top).split()) <= 1 for top in tops)
    names_categories = len(columns) > 1 and any(
        top not in rest and 2 * len(set(rest)) <= len(rest) for top, *rest in columns
    )
    return (are_single_words or names_categories) and not any(map(_is_bare_number, tops))


def columns_of(rows: list[Row]) -> list[tuple[object, ...]]:
    """Return the top of each column that is not empty there."""
    columns = zip_longest(*(row.cells for row in rows[:SAMPLE_ROWS]), fillvalue="")
    return [column for column in columns if not all(map(is_blank, column))]


def _is_bare_number(cell: object) -> bool:
    return is_number(cell) and not any(map(str.isalpha, str(cell)))
