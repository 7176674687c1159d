import json
from datetime import datetime

import pandas as pd
import pytest
from openpyxl import load_workbook
from xlsxwriter import Workbook

from verlan.corpus import xlsx_output


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        with Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yyyy"}) as written:
            for title, rows in sheets.items():
                sheet = written.add_worksheet(title)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
                if title == "Hidden":
                    sheet.hide()
        return "a.xlsx"

    return book


def test_cells_are_text_under_a_title(read, book):
    rows = [
        ["Export"],
        [],
        ["ID", "Texte", "Jour"],
        [7, "déjà\r\nvu 🦊", datetime(2031, 5, 4)],
        [],
        ["09", 2.5],
    ]
    assert [(row.id, *row.fields.values()) for row in read(book(Posts=rows))] == [
        ("7", "7", "déjà\r\nvu 🦊", "2031-05-04"),
        (2, "", "", ""),
        ("09", "09", "2.5", ""),
    ]


def test_sheets_with_the_same_columns_are_read_and_others_counted(read, notes, book):
    name = book(
        About=[["Made in May"]],
        May=[["id", "text"], [1, "a"]],
        June=[["text", "id"], ["b", 2]],
        Hidden=[["id", "text"], [3, "c"]],
    )
    assert [(row.fields["sheet"], row.id, row.text) for row in read(name)] == [
        ("May", "1", "a"),
        ("June", "2", "b"),
    ]
    assert [note.partition(": ")[2] for note in notes[-2:]] == [
        "1, from a.xlsx/About",
        "1, from a.xlsx/Hidden",
    ]


def test_one_column_needs_no_header(read, book):
    assert [row.text for row in read(book(A=[["salut toi"], ["ça va"]]))] == ["salut toi", "ça va"]


def test_a_formula_gives_its_result_and_a_post_that_only_looks_like_one_its_text(read, tmp_path):
    pd.DataFrame({"text": ["ok", "=D trop bien"]}).to_excel(tmp_path / "a.xlsx", engine="openpyxl")
    assert [row.text for row in read("a.xlsx")] == ["ok", "=D trop bien"]
    with Workbook(tmp_path / "b.xlsx") as written:
        sheet = written.add_worksheet()
        sheet.write_column(0, 0, ["text", "OK"])
        sheet.write_formula(2, 0, "=LOWER(A2)", None, "ok")
        sheet.write_formula(3, 0, "=-moi", None, "#NAME?")
    assert [row.text for row in read("b.xlsx")] == ["OK", "ok", "=-moi"]


def test_a_written_workbook_keeps_text_and_long_ids(convert, read, tmp_path):
    posts = ["=1+1", "@zoé ok", "https://example.org", "a\x1bb\r\nc", "<r>a</r>", "007", " _x000D_ "]
    records = [{"id": 2**60 + at, "text": post, "likes": at} for at, post in enumerate(posts)]
    (tmp_path / "in.json").write_text(json.dumps(records))
    convert(tmp_path / "in.json", tmp_path / "out.xlsx")
    assert [(int(row.id), row.text) for row in read("out.xlsx")] == list(enumerate(posts, 2**60))
    first = load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.data_type for cell in first[:4]] == ["n", "s", "s", "n"]


def test_past_the_limits_of_excel_rows_go_on_and_long_cells_are_marked(convert, read, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_output, "SHEET_ROWS", 3)
    (tmp_path / "in.txt").write_text("a\n" + "x" * 40_000 + "\nc\n")
    assert convert(tmp_path / "in.txt", tmp_path / "out.xlsx").tally.failed == 1
    rows = read("out.xlsx")
    assert [(row.fields["sheet"], len(row.text)) for row in rows] == [
        ("Sheet1", 1),
        ("Sheet1", 32_767),
        ("Sheet2", 1),
    ]
    assert "32,767 characters" in rows[1].fields["error"]
