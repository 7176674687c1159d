"""Text that only looks misspelt, and so must stay as typed whichever model is loaded."""

import pytest

from verlan.normalize.protect import _CODE, _HAS_PROGRAM, _HAS_SIGN_OF_CODE

CODE = [
    "cd /home/john/docs then ls -u",
    "try rm -r or tar xf --sparse",
    "sudo apt-get install linux",
    "the call os.getcwd() with lang=fr and my_lil_var",
    "type /msg or echo $ur",
    "```\nu = r\ndont(u)\n```",
]
PROTECTED = [
    *(("en", text) for text in CODE),
    ("en", "run `ls u r` in C:\\john\\docs"),
    ("en", "add 5 g of salt and 10 m of rope"),
    ("en", "ABS-CBN"),
    ("en", "Smith et al. agree"),
    ("fr", "mettez 250 g de sucre et 2 l d'eau"),
    ("fr", "30 s de pause, 100 m environ, 10 j de délai, 3 t de blé"),
    ("fr", "tape ls -l"),
    ("fr", "une trilogie complèt… https://example.org/a"),
    ("en", "we were walkin… https://example.org/a"),
    ("fr", "bonjour aux lecteur.rice.s"),
    ("fr", "les abonné‧e‧s"),
    ("fr", "les ami-e-s"),
    ("fr", "va-t'en"),
    ("fr", "un kilo d'@exemple et d'#orties"),
    ("fr", "la chaîne ABS-CBN"),
]


def tokens_of(document):
    return [token for sentence in document.sentences for token in sentence.tokens]


@pytest.mark.parametrize(("code", "text"), PROTECTED)
def test_it_is_left_alone(read, code, text):
    assert read(code, text, min_confidence=0).normalized == text


@pytest.mark.parametrize("text", CODE)
def test_the_quick_test_finds_all_code(text):
    found = [text[match.start() : match.end() + 2] for match in _CODE.finditer(text)]
    assert found and all(_HAS_SIGN_OF_CODE(code) or _HAS_PROGRAM(code) for code in found)


def test_the_words_around_it_are_still_corrected(read):
    assert read("fr", "jsuis à 30 s de chez toi").normalized == "je suis à 30 s de chez toi"
    assert read("en", "thx, ls -u works").normalized == "thanks, ls -u works"


def test_a_clitic_after_a_number_is_no_unit(load):
    lattice = load("fr").propose([load("fr").tokenizer("en 2016 l ecole")], pretokenized=False)
    assert lattice.positions[3].candidates[load("fr").score(lattice).choices[3]].text == "l'"


def test_a_number_below_two_is_read_like_one(load):
    encode = load("fr").vocabulary.encode
    assert encode("1,5") == encode("0.75") == encode("1") != encode("2,5") == encode("15")


@pytest.mark.parametrize(
    ("code", "text", "language", "foreign"),
    [
        ("fr", "omg jsuis trop fatigué, c la vie, i cant even", "en", "i cant even"),
        ("fr", "aide nous pls !", "en", "pls"),
        ("fr", "il répond : estoy muy contento, et il part", "es", "estoy muy contento"),
        ("en", "as they say, je ne sais pas pourquoi, but thats life", "fr", "je ne sais pas pourquoi"),
        ("fr", "c trop cool ce match lol", "en", ""),
    ],
)
def test_foreign_words_get_their_language_and_are_not_rewritten(read, code, text, language, foreign):
    tokens = tokens_of(read(code, text, min_confidence=0))
    abroad = [token for token in tokens if token.language != code]
    assert [(token.norm, token.language) for token in abroad] == [
        (word, language) for word in foreign.split()
    ]


def test_a_rule_of_the_user_wins_over_protection(load, read, tmp_path):
    (tmp_path / "rules.txt").write_text("g -> grammes\ncant -> can't", encoding="utf-8")
    normalizer = load("fr", rules=[tmp_path / "rules.txt"])
    assert read(normalizer, "250 g, i cant even").normalized == "250 grammes, i can't even"


def test_styled_letters_are_read_as_plain_ones(read):
    document = read("fr", "𝗷𝗲 𝘀𝘂𝗶𝘀 là 𝗯𝗰𝗽")
    assert document.normalized == "je suis là beaucoup"
    assert [bool(token.change) for token in tokens_of(document)] == [False, False, False, True]


@pytest.mark.parametrize("unit", ["a -", "a.", "```a", "a_", "1 ", "a(", "sudo "])
def test_long_repeats_are_searched_in_linear_time(read, unit):
    """Long enough that quadratic time would stall the suite."""
    assert read("en", unit * 3_000).normalized


def test_the_verb_of_y_a_keeps_its_spelling(read):
    assert read("fr", "quand y’a ta mère", min_confidence=0).normalized.endswith("a ta mère")


def test_a_seen_pair_that_gives_back_what_was_typed_is_no_reading(load, monkeypatch):
    speller = load("fr").speller
    monkeypatch.setattr(speller, "seen", {"c' est": {"c'est": 3, "ces": 2}})
    assert list(speller(("c'", "est"))) == ["ces"]
