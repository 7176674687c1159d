"""Outputs as other programs read them."""

import csv
import io
import sys
from subprocess import run

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from verlan.corpus.csv_output import csv_text

NANOSECONDS = [86_399_123_456_789, None, 1]
FINE_TIMES = pa.table(
    {
        "text": ["a", "b", "c"],
        "wait": pa.array(NANOSECONDS, pa.duration("ns")),
        "hour": pa.array(NANOSECONDS, pa.time64("ns")),
        "edits": pa.array([[one] for one in NANOSECONDS], pa.list_(pa.timestamp("ns", "Europe/Paris"))),
        "user": pa.array([{"wait": one} for one in NANOSECONDS], pa.struct({"wait": pa.duration("ns")})),
    }
)


def test_names_that_differ_only_by_case_are_kept_apart(convert, tmp_path):
    (tmp_path / "in.csv").write_text("text,Tokens,Language,ROW\nhi!,mine,Welsh,A\n")
    convert(tmp_path / "in.csv", tmp_path / "out.parquet")
    query = f"select tokens, language, row, input_tokens, input_language from '{tmp_path}/out.parquet'"
    assert duckdb.sql(query).fetchall() == [("hi !", "en", 1, "mine", "Welsh")]


def test_a_folder_reads_everywhere_and_keeps_its_categories(convert, tmp_path):
    levels = ["low", "unused", "mid", "high"]
    level = pd.Categorical(["high", None, "low"], levels, ordered=True)
    frame = pd.DataFrame({"text": ["a", "b", "c"], "level": level, "city": pd.Categorical(["x", "y", "x"])})
    frame.to_parquet(tmp_path / "in.parquet")
    convert(tmp_path / "in.parquet", tmp_path / "parts", partition_rows=2)
    assert pl.read_parquet(f"{tmp_path}/parts/")["level"].to_list() == ["high", None, "low"]
    assert duckdb.sql(f"select city from '{tmp_path}/parts/*.parquet'").fetchall() == [("x",), ("y",), ("x",)]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "parts")[list(frame)], frame)


def test_the_types_of_polars_are_kept(convert, tmp_path):
    frame = pl.from_arrow(FINE_TIMES).with_columns(
        level=pl.Series(["b", "a", None], dtype=pl.Enum(["b", "c", "a"])),
        city=pl.Series(["x", "y", "x"], dtype=pl.Categorical),
    )
    frame.write_parquet(tmp_path / "in.parquet")
    convert(tmp_path / "in.parquet", tmp_path / "out.parquet")
    written = pl.read_parquet(tmp_path / "out.parquet").select(frame.columns)
    assert written.schema == frame.schema and written.equals(frame)


def test_nanoseconds_need_no_pandas(tmp_path):
    pq.write_table(FINE_TIMES, tmp_path / "in.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")  # `-m` looks in the current folder first.
    command = [sys.executable, "-m", "verlan", "tokenize", "in.parquet", "--lang", "en", "-o", "out.parquet"]
    run(command, cwd=tmp_path, check=True)
    assert pq.read_table(tmp_path / "out.parquet").select(FINE_TIMES.column_names).equals(FINE_TIMES)


@pytest.mark.parametrize("post", ["a;=3+3;b", "a\n=A1", "a\t+1+1", "a;@SUM(A1)", "a;-cmd|x!A0", 'a;"=1"'])
@pytest.mark.parametrize("separator", ",;\t")
def test_no_separator_makes_a_formula_of_a_cell(post, separator):
    rows = csv.reader(io.StringIO(csv_text([[1, post, "z"]], "csv")), delimiter=separator)
    assert not [cell for row in rows for cell in row if cell.lstrip('"').startswith(tuple("=+-@"))]


@pytest.mark.parametrize("post", ["ok ;-) a; b", "liste:\n- un (1)\n@zoé vu", "ok\n=)", 'a, "b"'])
def test_what_cannot_compute_is_written_as_it_is(post):
    assert list(csv.reader(io.StringIO(csv_text([[post, None, 2]], "csv")))) == [[post, "", "2"]]
