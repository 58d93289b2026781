"""Add cells to one sheet of an .xlsx file, and copy everything else as it is.

A library that loads and saves the whole workbook would drop what it does not know, such as shapes
and the results of formulas.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from string import digits

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def numbered(elements: Iterable[etree._Element]) -> Iterator[tuple[int, etree._Element]]:
    """Number rows, or the cells of a row, from 1. One that gives no address follows the last."""
    number = 0
    for element in elements:
        if (address := element.get("r")) is None:
            number += 1
        else:
            number = int(address) if address.isdigit() else _column(address.rstrip(digits))
        yield number, element


def add_columns(source: Path, sheet: str, cells: Mapping[int, Sequence[object]], out: Path) -> None:
    """Copy `source` to `out`, with `cells[line]` to the right of all that is in `sheet`."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        changed = _part_of(old, sheet)
        for name in old.namelist():
            new.writestr(
                name, _extend(_parse(old, name), cells) if name == changed else old.read(name)
            )


@cache
def _column(letters: str) -> int:
    return int(xl_cell_to_rowcol(f"{letters}1")[1]) + 1


def _parse(archive: zipfile.ZipFile, name: str) -> etree._Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """Follow the workbook's link from the name of a sheet to the part that holds it."""
    book, links = _parse(archive, "xl/workbook.xml"), _parse(archive, "xl/_rels/workbook.xml.rels")
    (link,) = book.xpath("*/*[local-name()='sheet'][@name=$name]/@*[local-name()='id']", name=sheet)
    target = str(links.xpath("string(*[@Id=$link]/@Target)", link=link))
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _extend(sheet: etree._Element, cells: Mapping[int, Sequence[object]]) -> bytes:
    rows = dict(numbered(sheet.find("{*}sheetData")))
    width = max(column for row in rows.values() for column, cell in numbered(row) if len(cell))
    for line, values in cells.items():
        row = rows[line]
        row.attrib.pop("spans", None)  # an optional hint of the row's old width
        formatted = {column: cell for column, cell in numbered(row) if column > width}
        for column, value in enumerate(values, width + 1):
            if (empty := formatted.pop(column, None)) is not None:
                row.remove(empty)
            _append(row, f"{xl_col_to_name(column - 1)}{line}", value)
        row.extend(formatted.values())  # cells must stay in the order of their columns
    for dimension in sheet.iterfind("{*}dimension"):
        last_column = xl_col_to_name(width + max(map(len, cells.values())) - 1)
        dimension.set("ref", f"A1:{last_column}{max(rows)}")
    return bytes(etree.tostring(sheet, encoding="UTF-8", xml_declaration=True, standalone=True))


def _append(row: etree._Element, address: str, value: object) -> None:
    """Add a number, or else a text that is never a formula."""
    prefix = row.tag.removesuffix("row")
    cell = etree.SubElement(row, f"{prefix}c", r=address)
    if isinstance(value, int | float) and not isinstance(value, bool):
        etree.SubElement(cell, f"{prefix}v").text = str(value)
    else:
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, f"{prefix}is"), f"{prefix}t")
        text.set(_SPACE, "preserve")
        text.text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
