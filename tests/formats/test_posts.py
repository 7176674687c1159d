import pytest

from verlan.errors import InputError
from verlan.formats.posts import read_posts


def read(tmp_path, text):
    (tmp_path / "a.posts").write_text(text, encoding="utf-8")
    return list(read_posts(tmp_path / "a.posts"))


def test_a_post_has_both_spellings_and_their_links(tmp_path):
    first, second = read(
        tmp_path,
        "# genre: chat\n"
        "{c t=c'était} {bi1=bien}, aujourd'hui o_O {j'ador=j'adore} parce que :)\n"
        "(SENT (CLS-SUJ c') (V était) (ADJ bien) (PONCT ,) (ADV aujourd'_hui) (I o_O))\n"
        "(SENT (CLS j') (V adore) (CS parce_que) (I :-RRB-))\n\n\n"
        "#lundi {c a dire=c'est-à-dire}\n(SENT (HT #lundi) (CC c'est-à-dire))\n",
    )
    assert first.text == "c t bi1, aujourd'hui o_O j'ador parce que :)"
    assert first.normalized == "c'était bien, aujourd'hui o_O j'adore parce que :)"
    one, two = first.sentences
    assert [token.norm for token in one.tokens] == ["c'était", "", "bien", ",", "aujourd'hui", "o_O"]
    assert [token.text for token in two.tokens] == ["j'", "ador", "parce que", ":)"]
    assert all(first.text[token.start : token.end] == token.text for token in one.tokens + two.tokens)
    assert one.alignment[:2] == [(range(2), range(2)), (range(2, 3), range(2, 3))]
    assert (one.words[0].tag, one.normalized_tree.tags[0]) == ("CLS", "CLS-SUJ")
    assert second.sentences[0].alignment[1] == (range(1, 4), range(1, 2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("oui", "1: a post needs"),
        ("oui non\n(SENT (I oui))", "1: no tree has leaves for the end of the post: 'non'"),
        ("oui\n(SENT (I non))", "2: the next leaf is 'non', but the post goes on with 'oui'"),
        ("oui\n(SENT (I oui) (I non))", "2: the next leaf is 'non', but the post has ended"),
        ("parce {ke=que}\n(SENT (CS parce_que))", "1:7: a brace cuts the word"),
        ("{=oui}\n(SENT (I oui))", "1:1: .* has an empty side"),
        ("{ouinon=oui non}\n(SENT (I oui))\n(SENT (I non))", "1:1: a sentence ends inside"),
        ("oui\n(SENT (I oui)", "2:1: the tree lacks 1 closing"),
    ],
)
def test_errors(tmp_path, text, message):
    with pytest.raises(InputError, match=f"a.posts:{message}"):
        read(tmp_path, text)
