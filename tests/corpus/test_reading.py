import bz2
import csv
import gc
import gzip
import io
import json
import lzma
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.corpus import Corpus, ReadingSettings, read_texts
from verlan.corpus.readers.quoting import Dialect, split_rows
from verlan.errors import InputError

POSTS = ["salut, ça va ?", 'he said "no"; twice', "two\nlines", "", "the last one"]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def export(header=("id", "author", "text"), **dialect):
    return as_csv([header, *([number, "zoé", post] for number, post in enumerate(POSTS, 7))], **dialect)


EXPORTS = {
    "plain.csv": export(lineterminator="\n"),
    "crlf-bom.csv": "\ufeff" + export(),
    "cr.csv": export(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons.csv": export(delimiter=";"),
    "bars.csv": export(delimiter="|"),
    "tabs.tsv": export(delimiter="\t"),
    "tabs.csv": export(delimiter="\t"),
    "sep-line.csv": "sep=;\r\n" + export(delimiter=";"),
    "title.csv": "Export of 3 May, all posts\n\n" + export(),
    "padded-title.csv": "Post;;\n;;\n" + export(delimiter=";"),
    "centred-title.csv": ",,Report\n" + export(header=("id", "who", "said")),
    "labelled-title.csv": "Query,text\n" + export(),
    "wide-title.csv": "Report,May,2024\nBy,Zoé,Paris\n,,\n" + export(),
    "spark.csv": export().replace('""no""', '\\"no\\"'),
    "spaced.csv": export(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "blank-lines.csv": export() + "\r\n  \r\n",
    "HEADER.CSV": export(header=("ID", "Author", " Text ")),
    "unnamed.csv": "A title\n" + export(header=("id", "who", "what they wrote")),
    "a.csv.gz": gzip.compress(export().encode()),
    "twenty-titles.csv": "A title\n" * 20 + export(),
    "padded.csv": "id,author,text\r\n" + export().partition("\n")[2].replace("\r\n", ",\r\n"),
    "pandas.tsv": as_csv(
        [("", "id", "text"), *((at, at + 7, one) for at, one in enumerate(POSTS))], delimiter="\t"
    ),
    "windows.csv": export(delimiter=";").encode("cp1252"),
    "unicode-text.txt": export(delimiter="\t").encode("utf-16"),
    "no-mark.csv": export().encode("utf-16-le"),
    "a.csv.bz2": bz2.compress(export().encode()),
    "a.csv.xz": lzma.compress(export().encode()),
    "nested.jsonl": "".join(
        json.dumps({"id": number, "data": {"text": post}, "user": {"bio": "I like cats a lot"}}) + "\r\n\n"
        for number, post in enumerate(POSTS, 7)
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_posts_and_ids(read, name):
    rows = read(name, EXPORTS[name])
    assert [(row.number, str(row.id), row.text, row.error) for row in rows] == [
        (number, str(number + 6), post, None) for number, post in enumerate(POSTS, 1)
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text(alphabet='ab ,;|"\n\r\u2028', max_size=12), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives_csv(tmp_path_factory, posts, separator):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    rows = [("id", "text", "likes"), *((number, post, 1) for number, post in enumerate(posts))]
    path.write_bytes(as_csv(rows, delimiter=separator).encode())
    assert list(read_texts([path])) == posts


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.txt", "\ufeffone\r\n\ntwo\u2028same\x0cline", {}, ["one", "", "two\u2028same\x0cline"]),
        ("a.txt", "wrapped\nprose.\n \n\nNext\r\none", {"paragraphs": True}, ["wrapped prose.", "Next one"]),
        ("a.txt", "déjà\n".encode("cp1252"), {"encoding": "cp1252"}, ["déjà"]),
        ("a.csv", "n\ttext\n1\tdéjà\n".encode("utf-16"), {"encoding": "utf-16"}, ["déjà"]),
        ("a.csv", 'text\nyes, no\n\n"a, b"\nc, d\n', {}, ["yes, no", "", "a, b", "c, d"]),
        (
            "a.csv",
            "1,hello you there\n2,bye for now\n",
            {"header": False},
            ["hello you there", "bye for now"],
        ),
        ("a.csv", "1,a,b\n2,c,d\n", {"header": False, "column": "3"}, ["b", "d"]),
        ("a.csv", ",Full Text\n0,a\n1,b\n", {"column": "full_text"}, ["a", "b"]),
        ("a.csv", "text,text\na,b\n", {"column": "text_2"}, ["b"]),
        ("a.csv", "id,text,n\n1,a\n,,\n2,b,,,\n", {}, ["a", "", "b"]),
        ("a.csv", "id,text,n\n1,a,3,\n2,b,4,\n", {}, ["a", "b"]),
        ("a.csv", "id,text,note\n2,il pleut, ce soir je reste,\n", {}, [None]),
        ("a.tsv", "\ttext\n0\tle chat dort\n1\til pleut\n", {}, ["le chat dort", "il pleut"]),
        ("a.tsv", "\ttext\n0\tle chat dort\n", {"column": "text"}, ["le chat dort"]),
        ("a.csv", ",,text\na,0,oui\na,1,non\n", {}, ["oui", "non"]),
        ("a.tsv", "\tsaid\n0\tle chat dort\n", {}, ["le chat dort"]),
        ("a.tsv", '"text"\n"1"\t"le chat dort"\n"2"\t"il pleut"\n', {}, ["le chat dort", "il pleut"]),
        ("a.csv", "salut toi\nça va\n", {}, ["salut toi", "ça va"]),
        ("a.csv", "mdr\nça va, toi ?\n", {}, ["mdr", "ça va, toi ?"]),
        ("a.csv", "salut, toi\noui, ça va\n", {}, ["salut, toi", "oui, ça va"]),
        ("a.csv", '"salut, toi"\nok\n', {}, ["salut, toi", "ok"]),
        ("a.csv", "Tweets\nça va\n", {}, ["ça va"]),
        ("a.csv", "clean_str\nça va\n", {}, ["ça va"]),
        ("a.csv", "dit\nça va\n", {"column": "dit"}, ["ça va"]),
        ("a.csv", 'id,text\n1,"prix:\n2,50 euros"\n2,ok\n', {}, ["prix:\n2,50 euros", "ok"]),
        ("a.txt", "Ã©tÃ©\n", {"encoding": "utf-8"}, ["Ã©tÃ©"]),
        ("a.txt", "été\n", {"encoding": "cp1252"}, ["Ã©tÃ©"]),
        ("a.txt", "5 € c’est l’œuvre\n".encode("cp1252"), {}, ["5 € c’est l’œuvre"]),
        ("a.csv", "post,said\n17,it is me again\n", {}, ["it is me again"]),
        ("a.csv", "Réponse\noui, ça va\nnon, pas du tout\n", {}, ["oui, ça va", "non, pas du tout"]),
        (
            "a.csv",
            "kind,said\nphoto,look at me\n\ntext,it is me\ntext,me once more\n",
            {},
            ["look at me", "it is me", "me once more"],
        ),
        ("a.csv", 'id,text\n1,"yes, /o\\"\n2,"\\""no\\"""\n', {}, ["yes, /o\\", '\\"no\\"']),
        ("RC_2020-01", '{"body": "a"}\n\ufeff{"body": "b"}\n', {}, ["a", "b"]),
        ("a.txt", '{"body": "a"}\n', {}, ['{"body": "a"}']),
        ("a.jsonl", '{"text": NaN}\n{"text": "nan"}\n', {}, [None, "nan"]),
        ("a.csv", "id,text\n", {}, []),
        ("a.csv", "", {}, []),
        ("a.tsv", 'id\ttext\n1\t"hi" he said\n2\t"open\n3\tshut"\n', {}, ['"hi" he said', '"open', 'shut"']),
        ("a.dat", "id,body\n1,a\n", {"column": "body"}, ["a"]),
        ("a.jsonl", '{"text": null}\n{"text": 12}\n{"other": 1}\n', {}, [None, "12", None]),
        ("a.jsonl", '{"a": [{"b": "x"}]}\n{"a": []}\n', {"column": "a.0.b"}, ["x", None]),
        ("a.jsonl", '{"text": "cut \\ud83d", "x": "\\ud83e\\udd8a"}\n', {}, ["cut \ufffd"]),
        ("a.jsonl", '{"text": "a b c", "retweeted": {"text": "d e f"}}\n', {}, ["a b c"]),
    ],
)
def test_texts(read, name, content, options, texts):
    assert [row.text for row in read(name, content, **options)] == texts


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.csv", "2,no quotes, a comma,5", "4 cells under 3"),
        ("a.csv", "2,no quotes,a comma,", "4 cells under 3"),
        ("a.csv", '2,"never closed', "quote left open"),
        ("a.csv", "a stray line", "one cell under 3"),
        ("a.jsonl", '{"text": "cut', "not a JSON object"),
        ("a.jsonl", "[1]", "found list"),
        ("a.jsonl", '{"text": ["a"]}', "holds list"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "nested more than 100"),
        ("a.jsonl", "[" * 100_000, "nested more than 100"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_spoils_no_other(read, name, bad, cause):
    before, after = ("id,text,n\n1,first,5", '3,"last",5')
    if name == "a.jsonl":
        before, after = '\n{"text": "first"}', '{"text": "last"}'
    first, second, last = read(name, f"{before}\n{bad}\n{after}\n", column="text")
    assert (first.text, second.text, last.text) == ("first", None, "last")
    assert f"{name}:3: " in second.error
    assert cause in second.error


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", b"ok\nd\xe9j\xe0\n", {"encoding": "utf-8"}, r"a.txt:2:2: .*UTF-8 .*--encoding"),
        ("a.csv", "text\nhi".encode("utf-16"), {"encoding": "utf-8"}, r"a.csv:1: .*--encoding utf-16"),
        ("a.csv", "A title\n" * 21 + "id,text\n1,a\n", {}, "a.csv:22: .*21 title rows"),
        ("a.csv", "q1,q2\nit is so good,it is so bad\n", {}, r"--column; it may be 'q1', 'q2'"),
        ("a.csv", "id,text\n1,a\n", {"column": "body"}, r"no column is named 'body'; there are 'id', 'text'"),
        ("a.csv", "1,hello you there\n2,bye for now\n", {}, r"a.csv:1: .*--no-header"),
        ("a.csv", "id,text\n", {"paragraphs": True}, "plain text"),
        ("a.csv", "2024-05-01 10:00,hello you there\n2024-05-02 11:00,bye for now\n", {}, "--no-header"),
        ("a.txt", gzip.compress(b"salut", mtime=0), {}, "gzip -dc"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"}\n', {}, "a.json:4: .*cut short"),
        ("a.json", '[\n{"text": "a"}\n{"text": "b"}]', {}, "a.json:3: .*found '{'"),
        (
            "a.json",
            '{"data": [{"text": "a"}]}',
            {"column": "body"},
            "no column is named 'body'; there are 'text'",
        ),
        ("a.json", "[" * 100_000, {}, "nested more than 100"),
        ("a.json", "salut", {}, "not readable as JSON"),
        ("a.zip", "PK", {}, "not a readable ZIP"),
        ("a.zst", "plain", {}, "damaged"),
        ("a.xls", "", {}, "as .xlsx or CSV"),
        ("a.parquet", "not really", {}, "not a readable Parquet"),
        ("a.csv.gz", gzip.compress(b"text\n" * 999, mtime=0)[:-20], {}, "damaged"),
        ("a.xlsx", "PK", {}, "not a readable workbook"),
        ("a.txt", "a", {"encoding": "klingon"}, "not a text encoding"),
    ],
)
def test_refusals_name_the_cause(read, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read(name, content, **options)


@pytest.mark.parametrize(
    "ids",
    [range(1, 6), [f"p{at}" for at in range(8, 13)], [170_000_000 + at * at for at in range(5, 0, -1)]],
)
@pytest.mark.parametrize("id_is_last", [False, True])
def test_two_stray_quotes_join_no_rows(read, notes, ids, id_is_last):
    posts = ["a", '"il a dit bonjour', "il pleut", 'un écran de 27"', "fin"]
    rows = [
        row[::-1] if id_is_last else row for row in [("id", "text"), *zip(map(str, ids), posts, strict=True)]
    ]
    assert [row.text for row in read("a.csv", "\n".join(map(",".join, rows)))] == posts
    assert notes[-1].endswith("read as text: 1, from a.csv:3")


def test_quotes_that_may_have_joined_rows_are_reported_with_their_line(read, notes):
    read("a.csv", 'who,text\nann,"so\nyes, it is"\nbob,"il a dit\nzoé,écran de 27"\n')
    assert notes[-1].endswith("a quote is unpaired: 1, from a.csv:4")


def test_each_line_is_read_a_few_times_however_many_quotes_are_open():
    class Counted(str):
        reads = 0

        def __len__(self):
            Counted.reads += 1
            return super().__len__()

    rows = list(split_rows([Counted('7,il a dit","le chat dort\n')] * 1000, Dialect(","), 2))
    assert len(rows) == 1000 <= Counted.reads < 10_000


def test_the_encoding_is_said_unless_it_is_utf_8_or_given(read, notes):
    late_accent = "ok\n" * 50_000 + "déjà\n"
    assert read("a.txt", late_accent.encode("cp1252"))[-1].text == "déjà"
    read("b.txt", "déjà".encode("utf-16"))
    read("c.txt", "déjà")
    read("d.txt", "déjà".encode("cp1252"), encoding="cp1252")
    assert notes == [
        "a.txt: reading as Windows-1252; see --encoding",
        "b.txt: reading as UTF-16; see --encoding",
    ]


def test_empty_posts_and_rows_without_the_field_are_counted(read, notes):
    read("a.jsonl", '{"text": "a"}\n{"id": 2}\n{"text": " "}\n' * 4, column="text")
    assert notes == ["rows that have no 'text': 4, from a.jsonl:2", "empty posts: 4, from a.jsonl:3"]


def test_a_folder_is_read_in_order_with_the_columns_of_all_its_files(tmp_path):
    (tmp_path / "2").mkdir()
    (tmp_path / "1.csv").write_text("text,likes\na,5\n")
    pq.write_table(pa.table({"id": [9], "text": ["b"], "likes": [6]}), tmp_path / "2" / "part.parquet")
    (tmp_path / "3.txt").write_text("c\n")
    for passed_over in (".hidden.txt", "_SUCCESS", "photo.jpg"):
        (tmp_path / passed_over).write_text("no")
    notes = []
    corpus = Corpus([tmp_path], say=notes.append)
    assert [(row.text, row.id) for row in corpus] == [
        ("a", f"{tmp_path / '1.csv'}:1"),
        ("b", 9),
        ("c", f"{tmp_path / '3.txt'}:1"),
    ]
    assert corpus.columns.types == {"file": "string", "text": "string", "likes": "string", "id": pa.int64()}
    assert "photo.jpg" in notes[0]


def test_progress_follows_the_bytes_of_a_compressed_file(tmp_path):
    path = tmp_path / "a.txt.gz"
    path.write_bytes(gzip.compress("".join(f"{number**5}\n" for number in range(60_000)).encode()))
    corpus = Corpus([path])
    shares = [corpus.share_read() for row in corpus if row.number % 20_000 == 0]
    assert 0.1 < shares[0] < shares[1] < shares[2] == 1


def test_read_texts_stops_at_a_malformed_row(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{')
    with pytest.raises(InputError, match=r"a.jsonl:2"):
        list(read_texts([tmp_path / "a.jsonl"]))


@pytest.mark.parametrize("column", [None, "data.text"])
def test_json_through_a_named_pipe_has_its_text_and_the_id_beside_it(column):
    reading, writing = os.pipe()
    os.write(writing, b'{"data": {"id": "17", "text": "a"}, "user": {"id": 3}}\n')
    os.close(writing)
    rows = list(Corpus([f"/dev/fd/{reading}"], ReadingSettings(column=column)))
    os.close(reading)
    assert [(row.id, row.text) for row in rows] == [("17", "a")]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.txt", "id,text\n1,hello\n", "name its text with --column"),
        ("a.csv", "ann,hello you there\nbob,bye for now\n", "--no-header if that is a post"),
    ],
)
def test_a_doubtful_reading_is_said(tmp_path, name, content, advice):
    (tmp_path / name).write_text(content)
    notes = []
    Corpus([tmp_path / name], say=notes.append)
    assert advice in notes[0]


def test_a_column_is_for_the_tables_of_a_mixed_folder(tmp_path):
    (tmp_path / "1.csv").write_text("q,answer\nwhy,a\n")
    (tmp_path / "2.txt").write_text("b, c\nd, e\n")
    (tmp_path / "3.txt").write_text("q\tanswer\nwhy\tf\n")
    assert list(read_texts([tmp_path], column="answer")) == ["a", "b, c", "d, e", "f"]


def test_parquet_keeps_its_partition_columns_its_untyped_text_and_its_float_ids(tmp_path):
    table = pa.table({"id": [7.0, float("nan")], "text": ["é".encode(), b"b"], "city": ["Le Mans", None]})
    pq.write_to_dataset(table, tmp_path, partition_cols=["city"])
    first, second = Corpus([tmp_path])
    assert (first.id, first.text, first.fields["text"], first.fields["city"]) == (7, "é", "é", "Le Mans")
    assert second.id.endswith(".parquet:1") and second.fields["city"] is None


@pytest.mark.parametrize(("suffix", "line"), [("txt", "text"), ("csv", "text"), ("jsonl", '{"text": "a"}')])
def test_a_folder_of_many_files_keeps_few_open(tmp_path, suffix, line):
    for number in range(20):
        (tmp_path / f"{number}.{suffix}").write_text(f"{line}\n" * 9)
    gc.disable()
    try:
        before = len(list(Path("/dev/fd").iterdir()))
        corpus = Corpus([tmp_path], ReadingSettings(sample_rows=3))
        assert len(list(Path("/dev/fd").iterdir())) <= before + 1 < before + len(corpus.paths)
    finally:
        gc.enable()
