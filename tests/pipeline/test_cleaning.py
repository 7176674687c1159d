"""Posts that an export left in HTML or in mojibake."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verlan
from verlan.document.cleaning import clean

MENTION = '<a href="https://example.org/@bob" class="u-url mention">@<span>bob</span></a>'
LINK = '<a href="x"><span class="invisible">https://</span><span class="ellipsis">example.org/a</span></a>'


def misread(text, encoding="cp1252"):
    return text.encode().decode(encoding, "replace")


CLEANED = {
    f"<p>{MENTION} c bien<br />ok</p>": "@bob c bien\nok",
    f"<p>Zoé &lt;b&gt; {LINK}</p><P>tr<b>op</b> bien</P>": "Zoé &lt;b&gt; https://example.org/a\ntrop bien",
    "un<br><br>deux": "un\ndeux",
    "<p></p>": "",
    "Ã©tÃ© câ€™est": "été c’est",
    misread("cet été à Paris, le cœur ça va 😀 5 €"): "cet été à Paris, le cœur ça va 😀 5 €",
    misread("déjà ❤️ 🇫🇷", "latin-1"): "déjà ❤️ 🇫🇷",
    misread(misread("l'été")): "l'été",
    misread("il a dit “oui”"): "il a dit “oui”",
    "voilÃ  le thÃ© déjà lÃ": "voilà le thé déjà là",
    f"<p>{misread('été')}</p>": "été",
}


@pytest.fixture(scope="module")
def nlp():
    return verlan.load("fr")


@pytest.mark.parametrize(("exported", "typed"), CLEANED.items())
def test_a_post_gets_the_analysis_of_its_clean_twin_at_its_own_offsets(nlp, exported, typed):
    assert clean(exported).text == typed
    document, twin = nlp.batch([exported, typed])
    assert (document.text, document.normalized) == (exported, twin.normalized)
    for sentence, other in zip(document.sentences, twin.sentences, strict=True):
        assert (sentence.words, sentence.normalized_tree) == (other.words, other.normalized_tree)
        assert [token.norm for token in sentence.tokens] == [token.norm for token in other.tokens]
        slices = [exported[token.start : token.end] for token in sentence.tokens]
        assert slices == [token.text for token in sentence.tokens] == list(sentence.tree.leaves)
        assert sentence.tree.offsets == tuple((token.start, token.end) for token in sentence.tokens)
        assert sentence.normalized_tree.offsets[-1][1] == sentence.tokens[-1].end


def test_a_token_keeps_the_tags_inside_it_and_has_its_clean_form_as_norm(nlp):
    token = nlp(f"<p>{MENTION} ok</p>", until="tokenize").sentences[0].tokens[0]
    assert (token.text, token.norm, token.kind) == ("@<span>bob", "@bob", "mention")


@pytest.mark.parametrize(
    "text",
    [
        "je t'<3 a <b et c> d",
        "mets un <p> puis ferme ta </div>",
        "écris `<b>gras</b>` ici",
        "«\u00a0il est fatigué…» et voilà\u00a0» ÉTÉ\u00a0!",
        "SÃO PAULO, “IRMÃ” e irmã",
    ],
)
def test_what_people_really_type_is_left_alone(text):
    assert clean(text).text is text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["<p>", "</p>", "<br>", "<b>", "</b>", "Ã", "©", "â€", "™", " ", "a", "\n"])))
def test_each_character_has_its_own_place_in_the_export(parts):
    post = clean("".join(parts))
    assert len(post.starts) == len(post.ends) == len(post.text)
    bounds = [
        0,
        *(at for span in zip(post.starts, post.ends, strict=True) for at in span),
        len(post.exported),
    ]
    assert bounds == sorted(bounds)
