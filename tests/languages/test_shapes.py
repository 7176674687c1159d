import pytest

from verlan.errors import InputError
from verlan.languages import MAX_TABLE_LENGTH, built_in_languages, load_language, read_toml
from verlan.languages.shapes import SHAPES


@pytest.mark.parametrize("code", built_in_languages())
def test_every_key_of_a_built_in_table_has_a_shape(code):
    for name, shape in SHAPES.items():
        assert load_language(code).table(name).keys() <= set(shape.__struct_fields__)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scoring", b'ignored_tags = "PUNCT"', r"Expected `array`, got `str` - at `\$.ignored_tags`"),
        ("scoring", b"ignored_tag = []", "unknown field `ignored_tag`"),
        ("scheme", b"tags = [1]", r"tags\[0\]"),
        ("grammar", b'tag_families = ["NC"]', "tag_families"),
        ("styles", b'clauses = [{ opener = "P" }]', "missing required field `flat`"),
        ("upos", b'[[rule]]\nupos = "X"', "missing required field `tags`"),
        ("upos", b'[contractions]\n"du/P" = [["de"]]', "length 3"),
        ("projection", b'[heart]\nword = "love"', "missing required field `after`"),
        ("projection", b'[kind_tags]\nurl = ""', "kind_tags"),
        ("tokenize", b"a = " + b"[" * 5000, "nested too deeply"),
        ("tokenize", b"a = " + b"9" * 5000, "not TOML"),
        ("tokenize", "words = ['é']".encode("latin-1"), "save it as UTF-8"),
        ("tokenize", b" " * (MAX_TABLE_LENGTH + 1), "larger than the limit"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_bad_table_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / "language.toml").write_text('code = "xx"')
    (tmp_path / f"{name}.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.toml: .*{cause}"):
        load_language(tmp_path).table(name)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_table_as_any_editor_saves_it(tmp_path, line_end):
    (tmp_path / "a.toml").write_text("a = 1\nb = 'é'\n", encoding="utf-8-sig", newline=line_end)
    assert read_toml(tmp_path / "a.toml") == {"a": 1, "b": "é"}
