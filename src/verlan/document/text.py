"""A part of a post in ordinary spelling."""

from collections.abc import Sequence
from itertools import groupby

from verlan.document.model import Sentence, Token


def standard_text(tokens: Sequence[Token]) -> str:
    """The ordinary spelling of consecutive tokens, with a space wherever the post has a gap."""
    parts, end = [], tokens[0].start
    for token in tokens:
        if token.norm != "":
            parts.append(" " * (token.start > end) + (token.norm or token.text))
        end = token.end
    return "".join(parts).strip()


def standard_words(sentence: Sentence, start: int, end: int) -> str:
    """The ordinary spelling of ``ud_words[start:end]``, in which ``de`` and ``le`` are ``du`` again."""
    words, tokens, text = sentence.ud_words, sentence.tokens, ""
    for run, group in groupby(range(start, end), key=lambda at: words[at].tokens):
        first, *_, last = list(group) * 2
        is_cut = any(0 <= at < len(words) and words[at].tokens == run for at in (first - 1, last + 1))
        if is_cut:
            spelling = " ".join(word.text for word in words[first : last + 1]).replace("' ", "'")
        else:
            spelling = standard_text(tokens[run.start : run.stop])
        text += " " * (first > start and words[first].start > words[first - 1].end) + spelling
    return text


def read_together(sentence: Sentence, word: int) -> range:
    """The indices of the words that are read from the same tokens as this one: ``qu'`` and ``il``."""
    words, start, end = sentence.words, word, word + 1
    while start and words[start - 1].tokens == words[word].tokens:
        start -= 1
    while end < len(words) and words[end].tokens == words[word].tokens:
        end += 1
    return range(start, end)
