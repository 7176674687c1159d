import hmac
import re

import pytest

from verlan.annotate.documents import draft_of
from verlan.annotate.importing import LONGEST_POST
from verlan.annotate.pseudonyms import Pseudonyms
from verlan.document import Document, Sentence, Token, Word

STAND_IN = r"@user_[0-9a-f]{16}|user_[0-9a-f]{16}@example\.org|https://example\.org/[0-9a-f]{16}"


@pytest.fixture(scope="module")
def pseudonyms(fr):
    return Pseudonyms(fr.tokenizer, bytes(32))


@pytest.mark.parametrize(
    "contact",
    [
        *("@jean.dupont", "@Jean-Pierre", "@jean.Dupont", "@_jean._.dupont_", "＠jean.dupont", "@D'Arcy"),
        *("@jean.bsky.social", "jean.bsky.social", "@jean.d@social.example", "@jean:example.org"),
        *("u/jean-pierre", "jdupont#1234", "j.dupont#1234", "@jean\u200b.dupont", "@zoe\u0301.dupont"),
        *("o'brien@example.ie", "anne.d’arcy@example.fr", "o&#39;brien@example.ie", "jean@société.example"),
        *("jdupont39@hotmail", "jdupont@hotmail point fr", "jean%dupont@example.org", "jdupont(at)hotmail"),
        *("jdupont(at)example.com", "jean.dupont [AT] example [dot] co [dot] uk", "jdupont_at_example.com"),
        *("jean point dupont arobase example point fr", "jdupont at gmail.com", "jdupont (@) example.com"),
        *("jdupont @ example.com", "jdupont@ example.com", "jdupont @hotmail.fr", "jdupont @ example . com"),
        "https://social.example/@jean.dupont/1234567890",
    ],
)
def test_nothing_of_a_contact_remains(pseudonyms, contact):
    assert re.sub(STAND_IN, "X", pseudonyms.text(f"vois {contact}, ok")) == "vois X, ok"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("merci @zoe.", "merci X."),
        ("RT@zoe: oui", "RTX: oui"),
        ("bof...@zoe...non", "bof...X...non"),
        ("un kilo d'@zoe", "un kilo d'X"),
        ("l'adresse d'anne@example.org point barre", "l'adresse d'X point barre"),
        ("acheté chez example.com", "acheté chez X"),
        ("merci @zoe . On y va", "merci X . On y va"),
        ("merci @zoe point de vue", "merci X point de vue"),
        *(
            (text, text)
            for text in (
                "rdv @ 20h",
                "suis chez eux . Je pars",
                "chez moi point de salut",
                "#1234 &amp; 1️⃣ é\u200b",
            )
        ),
    ],
)
def test_the_words_around_it_stay(pseudonyms, text, expected):
    assert re.sub(STAND_IN, "X", pseudonyms.text(text)) == expected


@pytest.mark.parametrize("between", ["", *" .-–—‑,;:/_*|·\xa0\u202f\u200b", " - ", ", ", "&nbsp;", "\u20e3"])
def test_a_telephone_number_has_one_stand_in_however_it_is_written(pseudonyms, between):
    stand_in = re.sub(r"\D", "", pseudonyms.text(between.join(["06", "12", "34", "56", "78"])))
    assert stand_in == pseudonyms.text("0612345678") != "0612345678"


@pytest.mark.parametrize(
    "number", ["+33 6 12 34 56 78", "+33,6,12,34,56,78", "(555) 010–0199", "555,010,0199", "555-0199"]
)
def test_other_telephone_numbers_keep_only_their_layout(pseudonyms, number):
    stand_in = pseudonyms.text(number)
    assert stand_in[-4:] != number[-4:]
    assert re.sub(r"\d", "0", stand_in) == re.sub(r"\d", "0", number)


@pytest.mark.parametrize(
    "text",
    [
        *("12 500 €", "1 000 000 000", "+1,000,000,000", "1,234,567,890", "le 12/03/2024 14h", "12-3"),
        *(
            "2019-2024",
            "2019 – 2024",
            "2019, 2020, 2021",
            "08:30-12:30",
            "500-1000",
            "1, 2, 3, 4, 5, 6, 7, 8, 9",
        ),
    ],
)
def test_other_numbers_stay(pseudonyms, text):
    assert pseudonyms.text(text) == text


@pytest.mark.parametrize(
    ("kept", "numbers"),
    [
        ("le 12/03/2024 ", ["06 12 34 56 78"]),
        ("2024-03-12 ", ["0612345678"]),
        ("tel ", ["06 12 34 56 78", "07 98 76 54 32", "+33 1 23 45 67 89", "0698765432"]),
    ],
)
def test_a_telephone_number_is_hidden_after_a_date_or_another_number(pseudonyms, kept, numbers):
    disguised = pseudonyms.text(kept + " / ".join(numbers))
    assert disguised.startswith(kept)
    for number, stand_in in zip(numbers, disguised.removeprefix(kept).split(" / "), strict=True):
        assert re.sub(r"\D", "", number)[-8:] != re.sub(r"\D", "", stand_in)[-8:]


def test_two_people_never_share_a_stand_in(pseudonyms):
    people = [
        "@jean",
        "@jean.dupont",
        "@jean.martin",
        "@jean-dupont",
        "jean#1234",
        "jean#1235",
        "jean@a",
        "jean@b",
    ]
    people += [
        f"555-{number:04}" for number in range(1, 3000) if number % 100
    ]  # Random digits would collide.
    assert len(set(map(pseudonyms.text, people))) == len(people)


def test_one_person_has_one_stand_in(pseudonyms):
    spellings = ["j.dupont@example.com", "J.Dupont(at)example.com", "j point dupont chez example point com"]
    assert len(set(map(pseudonyms.text, spellings))) == 1


def test_a_project_of_format_1_keeps_the_stand_ins_of_its_handles(fr):
    key = bytes(16)
    assert (
        Pseudonyms(fr.tokenizer, key).text("@Zoe") == f"@user_{hmac.digest(key, b'@zoe', 'sha256').hex()[:8]}"
    )


def test_a_treebank_that_cuts_a_contact_into_tokens_keeps_them_and_leaks_none(pseudonyms):
    text = "vois @jean.dupont ou dupont (at) example.com"
    tokens = [Token(match[0], *match.span()) for match in re.finditer(r"@?\w+|\S", text)]
    words = [Word(token.text, range(at, at + 1), "NC", token.text) for at, token in enumerate(tokens)]
    draft = pseudonyms.draft(draft_of(Document(text, [Sentence(tokens, words)])))
    assert len(draft.words) == len(tokens)
    assert not re.search("jean|dupont", draft.text + draft.dump())


@pytest.mark.parametrize("unit", ["a.", "a-", "a'", "a@", "@a.", "a point ", "a(at)", "1", "0,", "a#"])
def test_the_longest_post_takes_no_quadratic_time(pseudonyms, unit):
    assert pseudonyms.text(unit * (LONGEST_POST // len(unit)))


def test_a_handle_is_found_through_html_whose_links_go(pseudonyms):
    exported = '<p><a href="https://social.example/@bob">@<span>bob</span></a> Ã§a va<br>ok</p>'
    assert pseudonyms.text(exported) == pseudonyms.text("@bob") + " ça va\nok"
