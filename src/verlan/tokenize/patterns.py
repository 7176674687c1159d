"""The patterns that recognise tokens in a plain reading. The first alternative that matches wins.

An alternative that can fail after looking ahead looks a bounded way, which keeps time linear.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from verlan.tokenize.characters import EMOJI, read_plainly
from verlan.tokenize.tables import Tables

_ALNUM = r"[^\W_]"
_END = r"(?![^\W_])"

_LINK_CHARACTER = rf"""[^\s<>"«»“”„‘()\[\]{{}}|…{EMOJI}.,;:!?'*]"""
# Punctuation belongs to a link only if more of the link follows; brackets only in pairs.
_PATH = rf"""(?:[.,;:!?'*]{{0,3}}+(?:{_LINK_CHARACTER}++|\([\w,.'%-]{{1,80}}+\)|\[\w{{0,20}}+\]))*+"""
# Without a path, endings that are also words ("fini.de", "it.me") are read as a missing space.
_DOMAINS = (
    r"com|org|net|edu|gov|mil|info|biz|io|fr|uk|eu|ch|tv|ly|fm|ru|nl|Com|COM|ORG|NET|FR"
    r"|qc\.ca|gc\.ca|bsky\.social"
)
_URL = rf"""(?:(?i:https?|ftps?|file)://|(?i:www)\d?\.(?=\w)|mailto:(?=\w)){_PATH}
          | (?:[A-Za-z\d][A-Za-z\d-]{{0,62}}+\.){{1,5}}
            (?:[a-z]{{2,3}}(?=/\w)(?<!\.et)(?<!\.and)|(?:{_DOMAINS})(?:\.[a-z]{{2}})?(?![\w'@]))
            (?:(?::\d{{2,5}})?/{_PATH})?
          | (?:alt|comp|misc|rec|sci|soc)(?:\.[a-z][a-z\d-]++){{2,}}+"""
_HOST = r"[A-Za-z\d][\w-]{0,62}+(?:\.[A-Za-z\d][\w-]{0,62}+){1,5}"
# An apostrophe is part of an address in a name such as o'brien or anne.d'arcy. Elsewhere it ends an elision.
_EMAIL = rf"(?:[Oo]')?\w[\w.+-]{{0,63}}+(?:(?<=[._-][A-Za-z])'[\w.+-]{{1,63}}+)?@{_HOST}"
# Handles hold dots and hyphens on Instagram, Bluesky and Mastodon, which adds a server. A dot ends a sentence
# instead if an elision follows ("@zoe.c'est"), or if a capital follows a handle in lower case ("@zoe.Merci").
_NO_ELISION = r"(?!\w{1,2}'\w\w)"
_MENTION = rf"""
    @(?:[A-ZÀ-Þ]\w*+(?:[.-]{_NO_ELISION}\w++)*+|\w++(?:(?:-|\.(?![A-ZÀ-Þ])){_NO_ELISION}\w++)*+)(?:@{_HOST})?
  | (?<![\w/])/?(?:r/[A-Za-z]\w{{2,}}+|u/[A-Za-z](?:-?\w){{2,}}+)
"""

_SMILEY = rf"""
    (?:(?<!\S)>)?[:;=]['"]?[-^o]?(?:\)++|\(++(?!\w))
  | [:;=]'?-?(?:(?:D++|[Pp]++|[OoXx]|(?<!')[Ss]|(?<=:)[dbc@$|]|(?<!\d:)(?<![;=])3){_END}(?!['/@-]\w|[.,:]\d)
               |(?:/(?!/)|\\|\*(?!\*)|(?<![;])[\]\[])(?!\w))
  | (?<!\S)(?:[()]-?'?[:=]|\(-?;|[xX]-?\)++|[8B]-\))(?![\w()])
  | :[A-Za-z][A-Za-z\d_+-]{{1,30}}+:(?![\d/])
  | </?3++(?![\d%]|[.,]\d)
  | \^[_.o-]{{0,20}}+\^++(?:['"](?!\w))?
  | (?<!\w)(?:[xX]'?D++|xd++|[oO0]_{{1,20}}+[oO0]|o\.O|O\.[oO]|T[_.]T|[uUxXvVeéè]_[uUxXvVeéè]){_END}(?<!0_0\d)
  | -(?:_{{1,20}}+|\.)-['"]?|>[_.]{{0,20}}+<|>_>|<_<|\*(?:_{{1,20}}+|[.o])\*|\^_-|;_;|@_@|\._\.|=_=|\\[oOm]/
"""
_NUMBER = r"""
    (?:\d-)?\d{3}[-/]\d{3}-\d{4}(?!\d) | (?:\d{3}|\d)-\d{4}(?![\d-]) | \d{5}-\d{4}(?!\d)
  | \d{1,4}-\d\d?-\d{2,4}(?![\d-])
  | (?:(?<!\S)\.)?\d++(?:[.,:/]\d++)++
  | (?<!\S)\.\d++ | (?:\d\d)?\d0's\b
"""
_INITIALS = r"""
    [A-Z]\.-[A-Z]\.?(?!\w) | (?:[A-Za-z]\.){2,12}+(?!\w|\.\.) | (?:[A-Za-z]\.){1,12}[A-Za-z](?![\w'])
"""
_RULING = r"(?:[*=_~+|^/\\]|\#(?!\w))"
_FILE = r"""\w[\w-]{0,63}+\.(?i:docx?|xlsx?|pptx?|pdf|txt|html?|php|jpe?g|png|gif|zip|exe|mp[34]|csv|js|py
                             |json|xml|ya?ml|toml|conf|cfg|ini|sh|cpp|css|sql|deb|iso|dll|tar(?:\.[gx]z)?)\b"""
_STEP = r"(?:\.?[\w+%*-]++(?:\.[\w+-]++)*+|\.\.(?!\.))"
# "et/ou" and "he/she/they" are words, so a relative path must end in the name of a file.
_FILE_PATH = rf"""
    (?<![\w/.~])(?:(?:~|\.\.?)(?:/{_STEP})++|(?!/\d)(?:/{_STEP}){{2,}}+)/?
  | (?<!\w)[A-Za-z]:(?:\\{_STEP})++\\?
  | (?:[\w-]{{1,40}}+/){{1,8}}+{_FILE}
"""
_WORD = rf"{_ALNUM}++(?:(?:['`·-]|_++|(?<=[A-Z])&(?=[A-Z])|\*{{1,8}}+(?=[a-zA-Z])){_ALNUM}++)*+"

_SPACE = "[ \xa0\u202f\u2009]"
# With no nose, ": (" is a smiley only if the bracket is never closed, and a letter is no mouth.
_SPACED_SMILEY = (
    rf"[:;](?:(?:{_SPACE}?['-]{_SPACE}|{_SPACE}['-])(?:\)++|\(++|[DPp](?!\.))"
    rf"|{_SPACE}(?:\)++|\(++(?![^()]{{0,200}}+\))))(?!\w)"
)
_SPACED_NUMBER = (
    rf"[0-9](?<!\d\d)(?:(?<!0)\d{{0,2}}+(?:{_SPACE}\d\d\d(?!\d))++(?:,\d++)?"  # 12 500,50
    rf"|(?<=0)\d(?:{_SPACE}\d\d){{4}})"  # A telephone number.
)
_BACKQUOTED = r"(?<![\w`])(`{1,3})(?![\s`])[^`]{1,200}+(?<!\s)\1(?![\w`])"

# A face in brackets has a sign that prose does not use, no digit, and no Latin letter but a mouth or an eye.
# Its letters of other scripts are not a word: two may touch only if the face repeats one, as eyes do.
_FACE_SIGN = r"[^\x00-\xae\xb1-\u024f\u2000-\u2021\u2026€\U0001f000-\U0001faff]"
_FACE = rf"""[(（ʕ](?=[^()（）ʔ]{{0,14}}?{_FACE_SIGN})
    (?:(?![^()（）ʔ]{{0,14}}?[^\W\d_ʔ]{{2}})|(?=[^()（）ʔ]{{0,6}}?(?P<eye>[^\W_])[^()（）ʔ](?P=eye)(?!\w)))
    [^()（）ʔ\da-np-uyzA-NP-SV-Zà-ÿ]{{3,16}}+[)）ʔ]"""
_ARM = r"[╯╰╮╭┐┌ノﾉヽヾ＼／ლづっつᕕᕗᕙᕦᕤง٩و۶︵┻━┬─彡☞✧]"
_DRAWN_FACE = rf"""(?x){_ARM}{{0,3}}{_FACE}{_ARM}{{0,8}} | ¯\\?_\(ツ\)_/¯
    | (?<!\w)(?P<bare_eye>[^\x00-\u024f\W])_{{1,3}}(?P=bare_eye)(?!\w)"""


def token_pattern(tables: Tables) -> re.Pattern[str]:
    """Matches at every character but white space. The name of the group says what was found."""
    listed = tables.words | tables.abbreviations | tables.titles
    # Entries that the word pattern finds whole are looked up instead, which is faster.
    word = re.compile(rf"{_WORD}\.?")
    unusual = [entry for entry in listed if not word.fullmatch(read_plainly(entry)[0])]
    alternatives = {
        "url": rf"(?=[\w-]{{1,63}}+[.:])(?:{_URL})",
        "email": _EMAIL,
        "listed_smiley": _any_of(smiley for smiley in tables.smileys if " " not in smiley),
        "listed_word": f"(?i:{_any_of(unusual)})",
        "smiley": rf"(?=[-:;=()<>^*@.\\]|.[-_.:')Dd])(?:{_SMILEY})",
        "mention": _MENTION,
        "hashtag": r"\#\d{0,20}+[^\W\d]\w*+",
        "code": rf"(?=[~./]|[\w-]{{1,40}}+[:/])(?:{_FILE_PATH})",
        "file": _FILE,
        "number": rf"(?=[\d.])(?:{_NUMBER})",
        "initials": rf"(?=.\.)(?:{_INITIALS})",
        "word": f"{_WORD}(?:(?i:{_inclusive(tables)}|{_any_of(tables.attached_endings)})[sS]?{_END})?",
        "decade": r"(?<!\w)'\d\ds?(?![\w'])",
        "emoji": EMOJI,
        "quote": r"""``|''|‘'|["'`‘“”„«»‹›]""",
        "punct_run": rf"(?:-{{4}}|{_RULING}{{2}})(?:{_RULING}|-)*+>*+|<?[-=]{{1,3}}+>++|<--?",
        "punct": r"[.!?…]++|,++|-++|<<++|>>++|[;:()\[\]{}–—/¿¡·•‣―。！？，、]",
        "symbol": r"\$++|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]++|\S",
    }
    return re.compile("|".join(f"(?P<{name}>{body})" for name, body in alternatives.items()), re.VERBOSE)


class Spaced(NamedTuple):
    """A kind of token that holds a space or depends on what follows one. It is sought in a line as typed."""

    hint: re.Pattern[str]
    """Quick to search for, and found wherever `pattern` is."""
    pattern: re.Pattern[str]
    kind: str


def spaced_patterns(tables: Tables) -> list[Spaced]:
    """Smileys, code and numbers that may hold spaces, and abbreviations that need a number (``No.``)."""
    patterns = []
    if listed := [smiley for smiley in tables.smileys if " " in smiley]:
        any_listed = "|".join(map(re.escape, sorted(listed, key=len, reverse=True)))
        patterns.append((any_listed, any_listed, "smiley"))
    patterns.append((_SPACED_SMILEY, _SPACED_SMILEY, "smiley"))
    patterns.append((r"[(（ʕ_].{0,14}?" + _FACE_SIGN, _DRAWN_FACE, "smiley"))
    patterns.append(("`", _BACKQUOTED, "code"))
    if tables.spaced_numbers:
        patterns.append((_SPACED_NUMBER, _SPACED_NUMBER, "number"))
    if tables.abbreviations_before_numbers:
        stems = _any_of(entry.removesuffix(".") for entry in tables.abbreviations_before_numbers)
        patterns.append((r"\.\s?\d", rf"\b(?i:{stems})\.(?=\s?\d)", "word"))
    return [Spaced(re.compile(hint), re.compile(pattern), kind) for hint, pattern, kind in patterns]


def _inclusive(tables: Tables) -> str:
    """The feminine ending of inclusive writing, after a dot or in brackets, and the dot of its plural."""
    endings = []
    for entry in sorted(tables.inclusive_endings, key=lambda entry: (-len(entry), entry)):
        stem, _, ending = map(re.escape, entry.rpartition(" "))
        endings.append(rf"(?<={stem})(?:[.•/]{ending}|\({ending}s?\))")
    return rf"(?=[.•/(])(?:{'|'.join(endings)})(?:[.•/]s|\(s\))?(?!s?')" if endings else "(?!)"


def _any_of(entries: Iterable[str]) -> str:
    plain = sorted({read_plainly(entry)[0] for entry in entries} - {""}, key=lambda text: (-len(text), text))
    return "|".join(re.escape(text) + (_END if text[-1].isalnum() else "") for text in plain) or "(?!)"
