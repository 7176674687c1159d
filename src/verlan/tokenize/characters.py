"""Reads typed characters as plain ones, so that one small pattern serves every spelling of a token."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

from verlan.languages.spelling import composed
from verlan.languages.styled import STYLED, unstyled

if TYPE_CHECKING:
    import regex

EMOJI = "\U0001f600"
"""Stands for any emoji grapheme in a plain reading."""

_ENTITY = re.compile(
    r"&(?:(?:amp;){0,3}(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|amp|lt|gt|quot|apos|nbsp)"
    r"|[A-Za-z][A-Za-z0-9]{1,30});"
)
_ALREADY_PLAIN = re.compile(r"[ -%'-~À-ɏ«»“”„…€°–—’]*")
_PLAIN = str.maketrans("’ʼ´‐‑＠＃‧⋅∙", "'''--@#···")

may_be_encoded = re.compile(f"[&{STYLED}]").search
"""Finds nothing in a text that has no HTML entity and no styled letter, and so no `decoded_spelling`."""


def decode_entities(text: str) -> str:
    """Text with its HTML entities decoded, those escaped twice (``&amp;lt;``) too."""
    return _ENTITY.sub(lambda entity: _decode(entity[0]), text)


def decoded_spelling(text: str) -> str | None:
    """The norm of a token that holds HTML entities or styled letters; ``None`` for any other."""
    if not may_be_encoded(text):
        return None
    decoded = decode_entities(text).strip()
    plain = unstyled(decoded)
    if plain != decoded and plain.lstrip("-'’")[:1].isalnum():  # Hashtags and faces keep their style.
        decoded = composed(plain)
    return decoded if decoded and decoded != text else None


def read_plainly(chunk: str) -> tuple[str, Sequence[int]]:
    """The plain reading of text, and the place in `chunk` where each of its characters starts.

    Entities are decoded, styled letters made plain, accents composed and apostrophes made straight. An emoji
    grapheme reads as `EMOJI`. Zero-width characters and further combining marks read as nothing.
    """
    if _ALREADY_PLAIN.fullmatch(chunk):
        return chunk.replace("’", "'"), range(len(chunk))
    decoded, origins = _decode_with_origins(chunk)
    plain, starts = [], []
    for unit in _units().finditer(unstyled(decoded)):
        if unit.lastgroup != "invisible":
            plain.append(EMOJI if unit.lastgroup == "emoji" else _base(unit[0]))
            starts.append(origins[unit.start()])
    return "".join(plain).translate(_PLAIN), starts


def lookup_form(text: str) -> str:
    """The spelling under which tables hold a word: plain and in lower case."""
    return (text if text.isascii() and text.isalpha() else read_plainly(text)[0]).lower()


def _base(unit: str) -> str:
    # Two marks suffice for any composed letter, and normalising a pile of them takes quadratic time.
    return unit if len(unit) == 1 else unicodedata.normalize("NFC", unit[:3])[0]


def _decode(entity: str) -> str:
    decoded = unescape("&" + entity[1:].replace("amp;", ""))
    # `unescape` also decodes a prefix of an unknown name, as in "&notes;".
    return decoded if len(decoded) == 1 else entity


def _decode_with_origins(chunk: str) -> tuple[str, Sequence[int]]:
    if "&" not in chunk:
        return chunk, range(len(chunk))
    origins: list[int] = []
    position = 0
    for entity in _ENTITY.finditer(chunk):
        origins += range(position, entity.start() + len(_decode(entity[0])))
        position = entity.end()
    origins += range(position, len(chunk))
    return decode_entities(chunk), origins


@cache
def _units() -> regex.Pattern[str]:
    import regex

    # The grapheme class \X would take quadratic time on a run of flags, so graphemes are spelled out.
    picture = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
    attached = r"[\p{M}\p{Cf}\p{Emoji_Modifier}]"
    return regex.compile(
        rf"""(?P<emoji>(?:\p{{Regional_Indicator}}{{1,2}} | [\#*0-9]\ufe0f?\u20e3 | [©®™]\ufe0f
                         | (?![©®™]){picture}) (?:\u200d{picture} | {attached})*+)
           | (?P<invisible>[\p{{M}}\p{{Cf}}]++)
           | .\p{{M}}*+""",
        regex.VERBOSE | regex.DOTALL,
    )
