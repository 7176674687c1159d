"""Letters that Unicode has in a style (bold, script, full width, circled, small capitals), as plain ones."""

import re
import unicodedata

_BY_COMPATIBILITY = "\U0001d400-\U0001d6a3\U0001d7ce-\U0001d7ffＡ-Ｚａ-ｚ０-９Ⓐ-ⓩ🄰-🅉ℂℊ-ℎℐ-ℒℕℙ-ℝℤℨℬℭℯ-ℱℳℴ"
"""Mathematical Latin letters and digits, full-width and enclosed ones, and those that fill the gaps in the
mathematical alphabets. Superscripts and ligatures are left out: ``m²`` is not ``m2``."""
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ"
_FROM_SMALL_CAPITALS = str.maketrans(_SMALL_CAPITALS, "abcdefghijklmnopqrstuvwyz")

STYLED = _BY_COMPATIBILITY + _SMALL_CAPITALS
"""The inside of a character class that matches any styled letter."""

_ANY = re.compile(f"[{STYLED}]")
_COMPATIBLE = re.compile(f"[{_BY_COMPATIBILITY}](?!\ufe0f)")  # With this selector, Ⓜ is an emoji.
_ORDINARY = re.compile("[a-eg-prt-wyz]")
"""Phonetic transcriptions mix small capitals with these letters. Styled text borrows only f, q, s and x."""


def unstyled(text: str) -> str:
    """`text` with a plain letter in place of each styled one."""
    if not _ANY.search(text):
        return text
    if not _ORDINARY.search(text):
        text = text.translate(_FROM_SMALL_CAPITALS)
    return _COMPATIBLE.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
