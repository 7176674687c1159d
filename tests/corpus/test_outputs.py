import csv
import json
import re
from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from verlan.corpus import Analyser, analyse_frame
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree

SPANISH = "mañana vamos todos a la playa con los niños"
POSTS = ["The dog sleeps. I &lt;3 cats &amp; dogs", None, "", SPANISH, "Le chat de Zoé dort."]


@pytest.fixture(scope="module")
def parser():
    return Analyser()


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.jsonl"
    lines = [json.dumps({"id": 10 + at, "language": "?", "text": post}) for at, post in enumerate(POSTS)]
    path.write_text("\n".join([*lines, "{broken"]))
    return path


def test_a_row_for_each_post(convert, parser, source, tmp_path):
    log = convert(source, tmp_path / "out.parquet", analyser=parser)
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert list(table) == [
        *("row", "id", "input_language", "text", "other_fields", "language", "sentences", "tokens"),
        *("normalized", "spaces", "tags", "lemmas", "tree", "normalized_tree", "confidence", "fallback"),
        *("ud_words", "ud_lemmas", "upos", "feats", "heads", "deprels", "ud_tokens", "ud_leaves"),
        *(*["entities", "ud_entities"] * ("entities" in parser.steps), "error"),
    ]
    assert table["id"] == [10, 11, 12, 13, 14, None]
    assert table["text"] == [*POSTS, None]
    assert table["language"] == ["en", None, None, "es", "fr", None]
    assert table["sentences"] == [2, 0, 0, None, 1, None]
    assert [bool(error) for error in table["error"]] == [False] * 5 + [True]
    trees = [parse_tree(line) for line in table["tree"][0].split("\n")]
    assert [" ".join(tree.leaves) for tree in trees] == table["tokens"][0].split("\n")
    assert (log.tally.rows, log.tally.failed, log.tally.other_languages) == (6, 1, {"es": 1})


@pytest.mark.parametrize("rows", ["token", "phrase"])
def test_flat_tables_point_into_the_original_and_lose_no_post(
    convert, parser, source, tmp_path, rows, dictate
):
    dictate("(S (NP-SBJ (DT The) (NN dog)) (VP (VBZ sleeps)) (. .))")
    convert(source, tmp_path / "out.parquet", analyser=parser, output={"rows": rows})
    table = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert sorted({row["row"] for row in table}) == [1, 2, 3, 4, 5, 6]
    found = [row for row in table if row["text"]]
    assert all(POSTS[row["id"] - 10][row["start"] : row["end"]] == row["text"] for row in found)
    if rows == "token":
        assert {"text": "&lt;3", "kind": "smiley"}.items() <= found[5].items()
        assert found[2]["lemma"] == "sleep"
    else:
        phrase = next(row for row in found if row["text"] == "The dog")
        assert (phrase["label"], phrase["head"], phrase["parent"]) == ("NP", "dog", 0)


@pytest.mark.parametrize(
    ("suffix", "foreign", "failed"),
    [
        ("mrg", "(ROOT (FOREIGN-es (X mañana)", "(ROOT (ERROR (X [error:)"),
        ("tagged", "mañana/X", "[error:/X"),
        ("txt", SPANISH, "[error: "),
        ("conllu", "# language = es", "# error = "),
        ("pretty", "another language (es)", "not a JSON"),
        ("html", "FOREIGN", "ERROR"),
        ("jsonl", '"sentences": [], "language": "es"', '"error": '),
        ("tsv", "\tes\t", "not a JSON"),
    ],
)
def test_every_format_marks_what_was_not_analysed(convert, parser, source, tmp_path, suffix, foreign, failed):
    convert(source, tmp_path / f"out.{suffix}", analyser=parser, output={"language": True})
    text = re.sub(" *\n", " ", (tmp_path / f"out.{suffix}").read_text())  # `pretty` folds long lines.
    assert text.index(foreign) < text.index("Zoé") < text.index(failed)


def test_formulas_stay_text(convert, tmp_path):
    cells = ["=1+1", "+cmd|x", "-2+3", "@zoe hi", " =A1", "\tx"]
    rows = [{"=name": cell, "text": cell, "n": -5, "price": "-1,5"} for cell in cells]
    (tmp_path / "in.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    convert(tmp_path / "in.jsonl", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    assert (
        [row["text"] for row in table] == [row["'=name"] for row in table] == [f"'{cell}" for cell in cells]
    )
    assert (table[0]["tokens"][:2], table[0]["n"], table[0]["price"]) == ("'=", "-5", "-1,5")


def test_parquet_columns_keep_their_types_and_values(convert, tmp_path):
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, None], pa.uint64()),
            "text": pa.array(["a b", None], pa.large_string()),
            "at": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "day": [date(2031, 5, 4), None],
            "price": [Decimal("1.50"), None],
            "score": [float("inf"), 0.5],
            "blob": [b"\xff", None],
            "user": [{"name": "zoé", "tags": ["a"]}, None],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    convert(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").select(table.column_names).equals(table)
    convert(tmp_path / "in.parquet", tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0], parse_constant=pytest.fail)
    assert (first["id"], first["day"], first["user"]["name"]) == (2**63 + 1, "2031-05-04", "zoé")


def test_late_fields_and_types_of_json_are_kept(convert, tmp_path):
    lines = ['{"text": "a", "likes": 1}\n'] * 1000 + ['{"text": "b", "likes": "1k", "geo": [1, 2]}\n']
    (tmp_path / "in.jsonl").write_text("".join(lines))
    convert(tmp_path / "in.jsonl", tmp_path / "out.parquet")
    *_, before, last = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert (before["likes"], before["other_fields"], last["likes"]) == (1, None, None)
    assert json.loads(last["other_fields"]) == {"likes": "1k", "geo": [1, 2]}


def test_an_empty_input_gives_a_table_with_its_columns(convert, tmp_path):
    (tmp_path / "in.txt").touch()
    convert(tmp_path / "in.txt", tmp_path / "out.parquet")
    names = pq.read_table(tmp_path / "out.parquet").column_names
    assert names == ["row", "text", "language", "sentences", "tokens", "error"]


def test_a_pandas_frame_keeps_its_index():
    frame = pd.DataFrame({"body": ["a b", None, "c"], "kind": [1, 2, 3]}, index=[7, 7, 5])
    result = analyse_frame(frame, "body", lang="en", until="tokenize", rows="token")
    assert list(result.index) == [7, 7, 7, 5]
    assert list(result["input_kind"]) == [1, 1, 2, 3]
    assert list(result["text"].fillna("-")) == ["a", "b", "-", "c"]
    with pytest.raises(InputError, match="there are 'body', 'kind'"):
        analyse_frame(frame, "text")
