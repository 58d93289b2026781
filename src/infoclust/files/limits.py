"""The limit on a table's size, checked before a small file can unpack into a huge one."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from lxml import etree
from pyarrow import compute, parquet

from infoclust.files.sheet_xml import numbered

MAX_BYTES = 500_000_000
_CELL_BYTES = 8  # the least that a cell takes in memory, even if it is empty
_ODS_REPEAT = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}number-%s-repeated"


def check_size(size: int, cells: int = 0) -> None:
    """Refuse a table of `size` bytes in so many cells, if it is over the limit."""
    if (size := max(size, cells * _CELL_BYTES)) > MAX_BYTES:
        raise ValueError(
            f"it holds at least {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f}."
        )


def check_archive(path: Path) -> None:
    """Check a zipped file: its parts unpacked and, in a workbook, each use of a shared text."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_size(sum(part.file_size for part in archive.infolist()))
        names = archive.namelist()
        shared = [
            _length(text)
            for name in names
            if name.lower().endswith("sharedstrings.xml")
            for text in _elements(archive, name, "si")
        ]
        for name in names:
            if name == "content.xml":
                _check_ods(_elements(archive, name, "table-row"))
            elif name.lower().startswith("xl/") and name.lower().endswith(".xml"):
                _check_sheet(_elements(archive, name, "row"), shared)


def check_parquet(path: Path) -> None:
    """Check a Parquet file, reading each repeated text once and counting it every time."""
    about = parquet.read_metadata(path)
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    chunks = [group.column(j) for group in groups for j in range(group.num_columns)]
    check_size(sum(g.total_byte_size for g in groups), sum(chunk.num_values for chunk in chunks))
    # Arrow cannot read a column with a delta encoding as a dictionary.
    delta = {chunk.path_in_schema for chunk in chunks if "DELTA" in "".join(chunk.encodings)}
    repeating = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page} - delta
    size = 0
    with parquet.ParquetFile(path, read_dictionary=list(repeating)) as file:
        for i in range(len(groups)):
            for batch in file.iter_batches(256, row_groups=[i]):
                check_size(size := size + sum(map(_unpacked_bytes, batch.columns)))


def _unpacked_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.DictionaryArray) and values.dictionary.type in (
        pa.utf8(),
        pa.binary(),
    ):
        lengths = compute.binary_length(values.dictionary).take(values.indices)
        return int(compute.sum(lengths, min_count=0).as_py())
    if isinstance(values, pa.StructArray):
        return sum(map(_unpacked_bytes, values.flatten()))
    return _unpacked_bytes(values.values) if hasattr(values, "values") else int(values.nbytes)


def _check_sheet(rows: Iterator[etree._Element], shared: list[int]) -> None:
    size = width = 0
    for line, row in numbered(rows):
        for column, cell in numbered(row):
            if len(cell):
                width = max(width, column)
                if cell.get("t") == "s" and (index := cell.findtext("{*}v")):
                    size += shared[int(index)]
        check_size(size, line * width if any(map(len, row)) else 0)


def _check_ods(rows: Iterator[etree._Element]) -> None:
    size = cells = 0
    for row in rows:
        for cell in filter(len, row):
            copies = int(row.get(_ODS_REPEAT % "rows", 1)) * int(
                cell.get(_ODS_REPEAT % "columns", 1)
            )
            check_size(size := size + copies * _length(cell), cells := cells + copies)


def _elements(archive: zipfile.ZipFile, name: str, tag: str) -> Iterator[etree._Element]:
    """Yield the elements of one kind in a part, holding one at a time in memory."""
    with archive.open(name) as part:
        for _, element in etree.iterparse(part, tag=f"{{*}}{tag}", resolve_entities=False):
            yield element
            element.clear()


def _length(element: etree._Element) -> int:
    return sum(map(len, element.itertext()))
