"""Add columns or a sheet to an .xlsx file, and copy everything else as it is.

A library that loads and saves the whole workbook would drop what it does not know, such as shapes
and the results of formulas.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count, zip_longest
from pathlib import Path
from string import digits
from typing import IO

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

SUMMARY_SHEET = "cluster summary"
_BOOK, _LINKS, _TYPES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "[Content_Types].xml"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_NARROWEST, _WIDEST = 8, 60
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


def extend_workbook(
    source: Path | IO[bytes],
    out: Path,
    sheet: str,
    cells: Mapping[int, Sequence[object]],
    summary: Sequence[Sequence[object]],
) -> None:
    """Copy `source` to `out`, with `cells[line]` to the right of all that is in `sheet`.

    If `summary` has rows, they go on a new sheet, after the others.
    """
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        changed = _with_summary(old, summary) if summary else {}
        if cells:
            part = _part_of(old, sheet)
            changed[part] = _extend(_parse(old, part), cells)
        for name in dict.fromkeys([*old.namelist(), *changed]):
            new.writestr(name, changed.get(name) or old.read(name))


@cache
def _column(letters: str) -> int:
    return int(xl_cell_to_rowcol(f"{letters}1")[1]) + 1


def _parse(archive: zipfile.ZipFile, name: str) -> etree._Element:
    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """Follow the workbook's link from the name of a sheet to the part that holds it."""
    book, links = _parse(archive, _BOOK), _parse(archive, _LINKS)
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
    return _as_bytes(sheet)


def _with_summary(archive: zipfile.ZipFile, rows: Sequence[Sequence[object]]) -> dict[str, bytes]:
    """Return the part of a new last sheet, and the three parts that must list it."""
    book, links, types = (_parse(archive, name) for name in (_BOOK, _LINKS, _TYPES))
    sheets, parts = book.find("{*}sheets"), archive.namelist()
    names = {sheet.get("name").lower() for sheet in sheets}
    choices = (SUMMARY_SHEET if n == 1 else f"{SUMMARY_SHEET} {n}" for n in count(1))
    name = next(name for name in choices if name not in names)
    taken = {link.get("Id") for link in links} | {Path(part).stem.lower() for part in parts}
    key = next(key for n in count(1) if (key := f"summary{n}") not in taken)
    # The namespaces are copied from the workbook, since strict files have their own.
    (link_name,) = (attribute for attribute in sheets[0].attrib if attribute.endswith("}id"))
    kind = next(link.get("Type") for link in links if link.get("Type").endswith("/worksheet"))
    number, part = 1 + max(int(sheet.get("sheetId")) for sheet in sheets), f"worksheets/{key}.xml"
    _child(sheets, "sheet", name=name, sheetId=str(number), **{link_name: key})
    _child(links, "Relationship", Id=key, Type=kind, Target=part)
    _child(types, "Override", PartName=f"/xl/{part}", ContentType=_SHEET_TYPE)
    sheet = _new_sheet(etree.QName(book).namespace, rows)
    changed = {_BOOK: book, _LINKS: links, _TYPES: types, f"xl/{part}": sheet}
    return {name: _as_bytes(root) for name, root in changed.items()}


def _new_sheet(namespace: str, rows: Sequence[Sequence[object]]) -> etree._Element:
    sheet = etree.Element(f"{{{namespace}}}worksheet", nsmap={None: namespace})
    widths, data = _child(sheet, "cols"), _child(sheet, "sheetData")
    tabular = (row for row in rows if len(row) > 1)  # a note on its own runs over the next cells
    for n, cells in enumerate(zip_longest(*tabular, [""], fillvalue=""), 1):
        width = min(_WIDEST, max(_NARROWEST, *(len(str(cell)) + 2 for cell in cells)))
        _child(widths, "col", min=str(n), max=str(n), width=str(width), customWidth="1")
    for line, values in enumerate(rows, 1):
        row = _child(data, "row", r=str(line))
        for column, value in enumerate(values):
            _append(row, f"{xl_col_to_name(column)}{line}", value)
    return sheet


def _child(parent: etree._Element, tag: str, /, **attributes: str) -> etree._Element:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def _as_bytes(root: etree._Element) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))


def _append(row: etree._Element, address: str, value: object) -> None:
    """Add a number, or else a text that is never a formula."""
    cell = _child(row, "c", r=address)
    if isinstance(value, int | float) and not isinstance(value, bool):
        _child(cell, "v").text = str(value)
    else:
        cell.set("t", "inlineStr")
        text = _child(_child(cell, "is"), "t")
        text.set(_SPACE, "preserve")
        text.text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
