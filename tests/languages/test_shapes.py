import pytest

from verlan.errors import InputError
from verlan.languages import built_in_languages, load_language, shapes
from verlan.languages.tables import MAX_TABLE_LENGTH, read_table
from verlan.projection.rules import ProjectionRules
from verlan.tokenize.tables import Tables

SHAPES = {
    "language": shapes.Identity,
    "scheme": shapes.LabelScheme,
    "grammar": shapes.GrammarHints,
    "scoring": shapes.Scoring,
    "styles": shapes.Styles,
    "projection": ProjectionRules,
    "tokenize": Tables,
}


@pytest.mark.parametrize("code", built_in_languages())
@pytest.mark.parametrize("name", ["language", "scheme", "grammar"])
def test_a_built_in_table_has_no_stray_key_even_where_users_may(code, name):
    class Strict(SHAPES[name], forbid_unknown_fields=True):
        pass

    assert load_language(code).read(name, Strict) != Strict()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scoring", b'ignored_tags = "PUNCT"', "ignored_tags must be a list"),
        ("scoring", b"ignored_tag = []", "unknown key 'ignored_tag'; the keys are ignored_tags"),
        ("scheme", b"tags = [1]", r"tags\[0\]"),
        ("grammar", b'tag_families = ["NC"]', "tag_families"),
        ("styles", b'clauses = [{ opener = "P" }]', r"clauses\[0\] lacks the key 'flat'"),
        ("projection", b'[meta]\ncolon = ":"', "unknown key 'colon' in meta"),
        ("projection", b'[heart]\nword = "love"', "heart lacks the key 'after'"),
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
        load_language(tmp_path).read(name, SHAPES[name])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_table_as_any_editor_saves_it(tmp_path, line_end):
    (tmp_path / "a.toml").write_text("Code = 'xx'\nname = 'é'\n", encoding="utf-8-sig", newline=line_end)
    assert read_table(tmp_path / "a.toml", shapes.Identity) == shapes.Identity("xx", "é")
