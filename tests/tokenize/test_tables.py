import pytest

from verlan.errors import InputError
from verlan.languages import load_language
from verlan.tokenize import Tokenizer


def with_file(folder, content):
    path = folder / "mine.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Tokenizer(load_language("fr"), extra=[path])


@pytest.mark.parametrize("smiley", ["=^.^=", "¯\\_(ツ)_/¯", "( ͡° ͜ʖ ͡°)", "uwu", "d-_-b"])
def test_a_users_smiley_is_one_token(tmp_path, smiley):
    (sentence,) = with_file(tmp_path, f"\ufeffSmileys = ['{smiley}']\r\n")(f"oh {smiley}!").sentences
    assert [(token.text, token.kind) for token in sentence.tokens[1:]] == [(smiley, "smiley"), ("!", "punct")]


@pytest.mark.parametrize(
    ("content", "text", "words"),
    [
        ("abbreviations = ['dép.']", "le dép. voisin, etc.", ["le", "dép.", "voisin", ",", "etc."]),
        ("words = ['Yahoo!', 'prends-moi']", "Yahoo! prends-moi", ["Yahoo!", "prends-moi"]),
        ("compounds = ['pomme de terre']", "Pomme de terre", ["Pomme de terre"]),
        ("compounds = ['[du tout] ,']", "du tout bon du tout", ["du", "tout", "bon", "du tout"]),
        ("not_compounds = ['parce que']", "parce que", ["parce", "que"]),
        ("spaced_numbers = false", "12 500", ["12", "500"]),
    ],
)
def test_a_users_file_adds_to_the_language(tmp_path, content, text, words):
    assert with_file(tmp_path, content).cut(text) == words


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("=^.^=", "not TOML.*line 1"),
        ("smiley = ['x']", "unknown key 'smiley'"),
        ("smileys = 'x'", "smileys must be a list"),
        ("split_hyphens = 'yes'", "true or false"),
        ("words = ['a b']", "holds a space"),
        ("compounds = ['a [b c] d']", "is not written"),
        (f"smileys = ['{'x' * 101}']", "longer than 100"),
        ("words = ['é']".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"mine\.toml: .*{cause}"):
        with_file(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml: cannot be read"):
        Tokenizer(load_language("fr"), extra=[tmp_path / "absent.toml"])


def test_a_language_needs_no_tables(tmp_path):
    (tmp_path / "language.toml").write_text('code = "de"')
    sentences = Tokenizer(load_language(tmp_path))("Wie geht's? Gut, Baden-Baden :)").sentences
    words = [[token.text for token in sentence.tokens] for sentence in sentences]
    assert words == [["Wie", "geht's", "?"], ["Gut", ",", "Baden-Baden", ":)"]]
