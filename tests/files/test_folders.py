"""Folders of documents, and the encodings of text files."""

import docx
import pytest
from matplotlib.figure import Figure

from infoclust import read_table
from infoclust.files.notices import FileNotice


def test_each_file_is_read_or_counted(tmp_path):
    figure = Figure()
    figure.text(0, 0.5, "shares rose")
    figure.savefig(tmp_path / "a.pdf")
    letter = docx.Document()
    letter.add_paragraph("the cat naps")
    letter.add_table(1, 1).cell(0, 0).text = "in a table"
    letter.save(tmp_path / "b.docx")
    (tmp_path / "c.html").write_text("<style>p {}</style><p>cats &amp; mice</p><p>play</p>")
    for name in ("d.docx", "e.png", ".hidden.txt"):
        (tmp_path / name).write_text("not what its name says")
    with pytest.warns(FileNotice) as notices:
        texts = read_table(tmp_path)["text"].tolist()
    assert texts == ["shares rose", "the cat naps\nin a table", "cats & mice\n\nplay", ""]
    skipped, unread = (str(notice.message) for notice in notices)
    assert "Skipped 2 files (.hidden.txt, e.png)" in skipped and "1 file (d.docx)" in unread


def test_short_notes_in_an_older_encoding_are_announced_together(tmp_path):
    for n in range(5):
        (tmp_path / f"{n}.txt").write_text("It cost £5 in all", "cp1252")
    with pytest.warns(FileNotice, match="5 files .* gives '£5'.* --encoding") as notices:
        assert set(read_table(tmp_path)["text"]) == {"It cost £5 in all"}
    assert len(notices) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "ending", ["café".encode() + b" caf\xe9", "кошка спит".encode("cp1251"), b"caf\xe9"]
)
def test_a_doubtful_encoding_names_the_option(tmp_path, ending):
    (path := tmp_path / "a.txt").write_bytes(b"the cat naps all day\n" * 40 + ending)
    with pytest.raises((FileNotice, ValueError), match="--encoding"):
        read_table(path)
    assert read_table(path, encoding="cp1251")["text"][40] == ending.decode("cp1251")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_needs_no_notice(tmp_path, encoding):
    (tmp_path / "a.txt").write_text("the café's cat naps all day", encoding)
    assert read_table(tmp_path / "a.txt")["text"].tolist() == ["the café's cat naps all day"]
