"""A small file that unpacks into a huge table is refused before it takes the memory."""

import json
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from infoclust import WordCounter, cluster_documents, find_texts, read_table
from infoclust._utils.validation import MAX_CHARACTERS
from infoclust.files import limits

# Beyond what the imports took, the process may have 1 GB. Each file below would need 2 GB or more.
CAPPED = """
import os, re, resource, sys

os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # the default one reserves 1 GB at once
from infoclust import read_table

used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 2**30, used + 2**30))
for path in sys.argv[1:]:
    try:
        read_table(path)
    except ValueError as error:
        print(error)
"""
ODS = """<office:document-content xmlns:office="{0}office:1.0" xmlns:table="{0}table:1.0"
xmlns:text="{0}text:1.0"><office:body><office:spreadsheet><table:table table:name="a">
<table:table-row table:number-rows-repeated="100000"><table:table-cell office:value-type="string">
<text:p>{1}</text:p></table:table-cell></table:table-row></table:table></office:spreadsheet>
</office:body></office:document-content>"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_a_small_file_of_a_huge_table_is_refused_under_a_memory_cap(tmp_path):
    text, copies = "word " * 6000, 70_000
    with xlsxwriter.Workbook(tmp_path / "repeated.xlsx") as book:
        book.add_worksheet().write_column(0, 0, [text] * copies)
    with xlsxwriter.Workbook(tmp_path / "corners.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "far away")
    with zipfile.ZipFile(tmp_path / "repeated.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", ODS.format("urn:oasis:names:tc:opendocument:xmlns:", text))
    flat = pa.DictionaryArray.from_arrays([0] * copies, [text])
    nested = pa.ListArray.from_arrays([0, copies], flat)
    for name, column in {"flat": flat, "nested": nested}.items():
        for typed in (True, False):
            path = tmp_path / f"{name}-{typed}.parquet"
            parquet.write_table(pa.table({"text": column}), path, store_schema=typed)
    (tmp_path / "keys.jsonl").write_text("\n".join(json.dumps({n: 1}) for n in range(20_000)))

    files = list(tmp_path.iterdir())
    command = [sys.executable, "-c", CAPPED, *files]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert run.stdout.count("the limit is 500") == len(files) == 8, run.stdout + run.stderr


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 30_000)
    table = pd.DataFrame({"text": [f"{n} {'word ' * 1000}" for n in range(10)]})
    table.to_excel(tmp_path / "a.xlsx")
    table.to_parquet(tmp_path / "a.parquet")
    table.to_csv(tmp_path / "a.txt")
    assert (tmp_path / "a.xlsx").stat().st_size < 30_000
    for name in ("a.xlsx", "a.parquet", "a.txt", ""):
        with pytest.raises(ValueError, match="the limit is"):
            read_table(tmp_path / name)


@pytest.mark.parametrize("encoding", [None, {"text": "DELTA_BYTE_ARRAY"}])
def test_an_ordinary_parquet_file_passes(tmp_path, encoding):
    columns = {"text": ["a", None, "c"], "tags": [["x"], [], None], "more": [{"a": "b"}] * 3}
    options = {"use_dictionary": not encoding, "column_encoding": encoding, "row_group_size": 2}
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet", **options)
    assert read_table(tmp_path / "a.parquet").iloc[0].tolist() == ["a", ["x"], {"a": "b"}]


def test_a_document_past_the_limit_is_refused_by_its_row_or_position():
    texts = ["a cat naps", "a " * (MAX_CHARACTERS // 2) + "b"]
    with pytest.raises(ValueError, match=r"row 2 .* 10,000,001 characters"):
        find_texts(pd.DataFrame({"text": texts}))
    for call in (WordCounter().fit, lambda texts: cluster_documents(texts, 2)):
        with pytest.raises(ValueError, match=r"position 1 .* limit is 10,000,000"):
            call(texts)
    assert len(find_texts(pd.DataFrame({"text": [texts[1][:-1]]}))[0]) == MAX_CHARACTERS
