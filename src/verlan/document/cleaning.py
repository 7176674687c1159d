"""Undoes what an export did to a post: HTML tags, and UTF-8 that was read as Windows-1252 (mojibake).

The cleaned post is analysed, and `restore` then moves the results onto the text as exported.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from verlan.document.model import Document, Sentence

_BLOCKS = "p|br|div|li|ul|ol|blockquote|pre|h[1-6]|hr|table|tbody|tr|td|th"
_INLINE = "a|span|b|i|u|s|em|strong|del|ins|code|sub|sup|small|font|img|wbr|mark|abbr|ruby|rt|rp"
_ATTRIBUTE = r"""\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?"""
_TAG = re.compile(
    rf"<(?P<closing>/)?(?P<name>(?P<block>{_BLOCKS})|{_INLINE})(?:{_ATTRIBUTE})*+\s*+/?>", re.IGNORECASE
)
_NEEDLESS_BREAKS = re.compile(r"\A\n+|(?<=\n)\n++|\n++\Z")
_CODE = re.compile(r"(`++)[^`]*+\1")

_BYTE_OF = {chr(byte): byte for byte in range(0x80, 0x100)} | {
    character: byte for byte in range(0x80, 0xA0) if (character := bytes([byte]).decode("cp1252", "ignore"))
}
"""The byte that Latin-1 or Windows-1252 shows as each character."""
_TRAIL = f"[{''.join(character for character, byte in _BYTE_OF.items() if byte < 0xC0)}]"
_SIGN_OF_MOJIBAKE = re.compile(
    rf"[ÂÃ](?![’”»…]){_TRAIL}|(?<=[a-z])Ã(?= |$)|Å[“’\x92\x93]|â[€‚„˜™œ\x80-\x9f]{_TRAIL}|ð[Ÿ\x9f]{_TRAIL}"
)
"""What French, English and emoji become, and no one types. Other sequences, such as ``é…»``, may be meant."""
_MISREAD = re.compile(
    rf"[Â-ß]{_TRAIL}|[à-ï]{_TRAIL}{{2}}|[ð-ô]{_TRAIL}{{3}}|Ã(?: (?= )|(?= |$))|â€[?\ufffd]?"
)
_WITH_A_LOST_BYTE = {"Ã": "à", "â": "”"}
"""The last byte of ``à`` is a no-break space, and that of ``”`` is not in Windows-1252. Both get lost."""
_MOST_MISREADINGS = 3
"""Text that was saved and opened wrongly several times is misread as many times over."""


class Cleaned(NamedTuple):
    """A post without tags or mojibake. Its character ``i`` was ``exported[starts[i]:ends[i]]``."""

    text: str
    exported: str
    starts: Sequence[int]
    ends: Sequence[int]


def clean(text: str) -> Cleaned:
    """Most posts need nothing, and then `text` is `exported`."""
    post = Cleaned(text, text, range(len(text)), range(1, len(text) + 1))
    if "<" in text and _is_html(text):
        post = _substitute(post, _TAG, lambda tag: "\n" if tag["block"] else "")
        post = _substitute(post, _NEEDLESS_BREAKS, lambda _: "")
    for _ in range(_MOST_MISREADINGS):
        if post.text.isascii() or not _SIGN_OF_MOJIBAKE.search(post.text):
            break
        post = _substitute(post, _MISREAD, _reread)
    return post


def restore(document: Document, post: Cleaned) -> None:
    """Move the analysis of a cleaned post onto the exported one. A token's `norm` keeps its clean form."""
    if post.text is not post.exported:
        document.text = post.exported
        for sentence in document.sentences:
            _restore_sentence(sentence, post)


def _restore_sentence(sentence: Sentence, post: Cleaned) -> None:
    def moved(start: int, end: int) -> tuple[int, int]:
        return post.starts[start], post.ends[end - 1]

    # These are made when first read, which must be while the tokens are still clean.
    for word in sentence.ud_words:
        word.start, word.end = moved(word.start, word.end)
    for token in sentence.tokens:
        token.start, token.end = moved(token.start, token.end)
        if (exported := post.exported[token.start : token.end]) != token.text:
            token.text, token.norm = exported, token.text if token.norm is None else token.norm
    for entity in sentence.entities or ():
        entity.start, entity.end = moved(entity.start, entity.end)
        entity.text = post.exported[entity.start : entity.end]
    if tree := sentence.tree:
        leaves = tuple(token.text for token in sentence.tokens)
        offsets = tuple((token.start, token.end) for token in sentence.tokens)
        sentence.tree = replace(tree, leaves=leaves, offsets=offsets)
    if (tree := sentence.normalized_tree) and tree.offsets:
        sentence.normalized_tree = replace(tree, offsets=tuple(moved(*span) for span in tree.offsets))


def _is_html(text: str) -> bool:
    """A post about HTML names a tag or quotes code. One in HTML closes what it opens, or breaks a line."""
    opened = set()
    for tag in _TAG.finditer(_CODE.sub("", text) if "`" in text else text):
        name = tag["name"].lower()
        if name == "br" or (tag["closing"] and name in opened):
            return True
        if not tag["closing"]:
            opened.add(name)
    return False


def _reread(misread: re.Match[str]) -> str:
    try:
        return bytes(_BYTE_OF.get(character, 0) for character in misread[0]).decode()
    except UnicodeDecodeError:
        return _WITH_A_LOST_BYTE.get(misread[0][0], misread[0])


def _substitute(post: Cleaned, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> Cleaned:
    """Replace each match by one character or none; a match that `new` gives back stays as it is."""
    parts, starts, ends, done = list[str](), list[int](), list[int](), 0
    for match in pattern.finditer(post.text):
        if (replacement := new(match)) != match[0]:
            start, end = match.span()
            parts += (post.text[done:start], replacement)
            starts += post.starts[done : start + len(replacement)]
            ends += [*post.ends[done:start], *post.ends[end - len(replacement) : end]]
            done = end
    text = "".join(parts) + post.text[done:]
    return Cleaned(text, post.exported, [*starts, *post.starts[done:]], [*ends, *post.ends[done:]])
