import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.tokenize.characters import may_be_encoded
from verlan.tokenize.chunks import ChunkCutter

FRAGMENTS = [
    *"abdelxDIOXé13 .,:;!?'’`\"-_()<>@#&/*^=…\n\t\xa0\u200b\u200d\u0301\ufe0f\x00\ud83dİʼ🦊🇧🏾𝗷ɪⓂ╯",
    *[
        "n't",
        "'s",
        "-t-il",
        "qu'",
        "parce que",
        "http://",
        ".com",
        "&amp;",
        "&#39;",
        "&nbsp;",
        "&#10;",
        " 000",
    ],
    *["etc", "RT", "ex-", "dont", "in'", "-LRB-", "(e)", "No", ": - )"],
]
TEXTS = st.text(st.characters(exclude_categories=())) | st.lists(st.sampled_from(FRAGMENTS)).map("".join)


def check_tiling(document):
    end = 0
    for sentence in document.sentences:
        assert sentence.tokens
        for token in sentence.tokens:
            assert end <= token.start < token.end
            assert not document.text[end : token.start].strip()
            assert document.text[token.start : token.end] == token.text == token.text.strip()
            assert token.kind != "quote"
            assert token.norm is None or (may_be_encoded(token.text) and token.norm.strip())
            end = token.end
    assert not document.text[end:].strip()


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TEXTS)
def test_tokens_cover_any_text_exactly(tokenizers, text):
    for tokenizer in tokenizers.values():
        check_tiling(tokenizer(text))
        check_tiling(tokenizer.pretokenized(text))


@pytest.mark.parametrize("code", ["fr", "en"])
def test_short_cuts_agree_with_the_pattern(tokenizers, code):
    cutter = ChunkCutter(tokenizers[code].tables)
    for before in ("", "@", "#", "l'", "Qu’", "y'", "x'"):
        for word in ("a", "x", "J", "été", "xD", "RT", "etc", "dont", "all", "b4", "ʼa", "www", "s"):
            for after in ("", ".", "..", "!?", ",", ":", ")", "…"):
                chunk = before + word + after
                assert cutter.cut(chunk) == cutter.cut_by_pattern(chunk)


@pytest.mark.parametrize(
    "unit",
    [
        *(
            "x9.",
            "a-",
            "l'",
            "-le",
            "a@",
            "@a.",
            "(",
            ": ",
            "🇧",
            "\u0301",
            "&amp;",
            "1 000 ",
            '"',
            ". #a ",
            "_",
        ),
        *("a/", "/a.", " `a", "(□", "╯", "ami.e"),
    ],
)
def test_long_repeats_are_cut_whole(tokenizers, unit):
    """Long enough that quadratic time would stall the suite."""
    check_tiling(tokenizers["fr"](unit * 10_000))


def test_the_cache_is_bounded(tokenizers):
    cutter = ChunkCutter(tokenizers["en"].tables)
    for number in range(60_000):
        cutter.cut(f"#tag{number}")
    assert 0 < len(cutter.cache) <= 50_000
