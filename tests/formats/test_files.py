import gzip
import io
import os
import sys

import pytest

from verlan.errors import InputError
from verlan.formats import files
from verlan.formats.files import content_suffix, read_blocks, read_lines
from verlan.formats.output import open_output
from verlan.runtime.atomic import atomic_file


@pytest.mark.parametrize("name", ["a.txt", "a.gz", "a.BZ2", "a.xz"])
def test_compression_goes_by_suffix(tmp_path, name):
    with open_output(tmp_path / name, inputs=[]) as output:
        output.write("été\n🦊\n")
    assert list(read_lines(tmp_path / name)) == ["été", "🦊"]
    assert ((tmp_path / name).read_bytes() == "été\n🦊\n".encode()) == (name == "a.txt")


def test_only_real_line_ends_end_a_line(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffa\r\nb\rc\u2028d\x85e\x0cf\n\ng".encode())
    assert list(read_lines(tmp_path / "a")) == ["a", "b", "c\u2028d\x85e\x0cf", "", "g"]


def test_standard_input_stays_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a\nb\n")))
    assert list(read_lines("-")) == ["a", "b"]
    assert not sys.stdin.closed


def test_bad_bytes_are_placed_and_another_encoding_reads_them(tmp_path):
    (tmp_path / "a").write_bytes(b"ok\n" * 9000 + "café\n".encode("latin-1"))
    with pytest.raises(InputError, match=r"a:9001:4: the file is not UTF-8 text \(byte 0xe9\)"):
        list(read_lines(tmp_path / "a"))
    assert list(read_lines(tmp_path / "a", encoding="latin-1"))[-1] == "café"
    with pytest.raises(InputError, match="not a text encoding"):
        list(read_lines(tmp_path / "a", encoding="klingon"))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.gz", b"plain"), ("a.gz", gzip.compress(b"text" * 99)[:-9]), ("a.xz", b"plain"), ("a.bz2", b"plain")],
    ids=["not gzip", "truncated", "not xz", "not bzip2"],
)
def test_damaged_compression_names_the_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: the compressed data is damaged"):
        list(read_lines(tmp_path / name))


def test_the_length_of_a_line_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 4)
    (tmp_path / "a").write_text("four\nseven\n")
    with pytest.raises(InputError, match="a:2: the line is longer"):
        list(read_lines(tmp_path / "a"))


def test_blocks(tmp_path):
    (tmp_path / "a").write_text("\na\nb\n \t\n\nc")
    assert list(read_blocks(tmp_path / "a")) == [[(2, "a"), (3, "b")], [(6, "c")]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyError), open_output(tmp_path / "a", inputs=[]) as output:
        output.write("new")
        raise KeyError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_error_names_the_output_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as error, atomic_file(tmp_path / "missing" / "a"):
        pass
    assert error.value.filename == str(tmp_path / "missing" / "a")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with open_output(tmp_path / "pipe", inputs=[]) as output:
        output.write("through")
    assert os.read(reader, 99) == b"through"
    os.close(reader)


def test_content_suffix():
    assert [content_suffix(name) for name in ("a.MRG.gz", "a.b.conllu", "a.gz")] == [".mrg", ".conllu", ""]


def test_standard_output_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True))
    with open_output("-", inputs=[]) as output:
        output.write("été\n")
    assert sys.stdout.buffer.getvalue() == "été\n".encode()
