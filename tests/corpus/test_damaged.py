"""Exports and containers, damaged at random: each gives rows, or an error of one line."""

import io
import json
import random
from zipfile import ZipFile

import pandas as pd
import pytest

from verlan.errors import InputError
from verlan.formats.files import zstd

RECORDS = [{"id": number, "text": f"le chat {number} dort bien"} for number in range(3)]


def zipped(members):
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def workbook():
    content = io.BytesIO()
    pd.DataFrame(RECORDS).to_excel(content, index=False)
    return content.getvalue()


FILES = {
    "a.json": lambda: json.dumps({"data": RECORDS}).encode(),
    "a.txt": lambda: "".join(f"12/03/2031, 10:00 - Zoé: {one['text']}\n" for one in RECORDS).encode(),
    "a.jsonl.zst": lambda: zstd.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "a.zip": lambda: zipped({"été.txt": "a\nb\nc"}),
    "a.parquet": lambda: pd.DataFrame(RECORDS).to_parquet(),
    "a.xlsx": workbook,
}


@pytest.mark.parametrize("name", FILES)
def test_a_changed_byte_gives_rows_or_one_line(read, name):
    whole, refusals = FILES[name](), []
    assert len(read(name, whole)) == 3
    for at in random.Random(0).sample(range(len(whole)), min(len(whole), 30 if "xlsx" in name else 150)):
        try:
            read(name, whole[:at] + b"\xff" + whole[at + 1 :])
        except InputError as error:
            refusals.append(str(error))
    assert all(name in refusal and "\n" not in refusal for refusal in refusals)
    assert refusals or name in ("a.json", "a.txt")  # Text with an odd byte may be Windows-1252.


@pytest.mark.parametrize("stray", [7, [None], True])
def test_a_stray_item_among_posts_is_marked_and_hides_no_other(read, stray):
    rows = [list(one.values()) for one in RECORDS]
    for content in (
        {"name": "le groupe", "messages": [stray, *RECORDS]},
        {"columns": ["id", "text"], "data": [*rows, stray]},
    ):
        found = read("a.json", json.dumps(content))
        assert [row.text for row in found if not row.error] == [one["text"] for one in RECORDS]
        assert len(found) == 4


def test_a_row_number_past_the_limit_of_a_sheet_is_refused(read, monkeypatch):
    monkeypatch.setattr("verlan.corpus.readers.workbook.SHEET_ROWS", 100)
    archive = ZipFile(io.BytesIO(workbook()))
    members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet] = members[sheet].replace(b'<row r="4"', b'<row r="999999999999"')
    with pytest.raises(InputError, match="past Excel's limit of 100"):
        read("a.xlsx", zipped(members))
