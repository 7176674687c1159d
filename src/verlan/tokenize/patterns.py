"""The patterns that recognise tokens in a plain reading. The first alternative that matches wins.

An alternative that can fail after looking ahead looks a bounded way, which keeps time linear.
"""

import re
from collections.abc import Iterable

from verlan.tokenize.characters import EMOJI, read_plainly
from verlan.tokenize.tables import Tables

_ALNUM = r"[^\W_]"
_END = r"(?![^\W_])"

_LINK_CHARACTER = rf"""[^\s<>"«»“”„‘()\[\]{{}}|…{EMOJI}.,;:!?'*]"""
# Punctuation belongs to a link only if more of the link follows; brackets only in pairs.
_PATH = rf"""(?:[.,;:!?'*]{{0,3}}+(?:{_LINK_CHARACTER}++|\([\w,.'%-]{{1,80}}+\)|\[\w{{0,20}}+\]))*+"""
# Without a path, endings that are also words ("fini.de", "it.me") are read as a missing space.
_DOMAINS = "com|org|net|edu|gov|mil|info|biz|io|fr|uk|eu|ch|tv|ly|fm|ru|nl|COM|ORG|NET|FR|qc\\.ca|gc\\.ca"
_URL = rf"""(?:(?i:https?|ftps?|file)://|(?i:www)\d?\.(?=\w)|mailto:(?=\w)){_PATH}
          | (?:[A-Za-z\d][A-Za-z\d-]{{0,62}}+\.){{1,5}}
            (?:[a-z]{{2,3}}(?=/\w)(?<!\.et)(?<!\.and)|(?:{_DOMAINS})(?:\.[a-z]{{2}})?(?![\w'@]))
            (?:(?::\d{{2,5}})?/{_PATH})?"""
_EMAIL = r"\w[\w.+-]{0,63}+@[A-Za-z\d][\w-]{0,62}+(?:\.[A-Za-z\d][\w-]{0,62}+){1,5}"

_SMILEY = rf"""
    (?:(?<!\S)>)?[:;=]['"]?[-^o]?(?:\)++|\(++(?!\w))
  | [:;=]'?-?(?:(?:D++|[Pp]++|[OoSsXx]|(?<=:)[dbc@$|]|(?<!\d:)(?<![;=])3){_END}(?!['/@-]\w|\.\d)
               |(?:/(?!/)|\\|\*(?!\*)|(?<![;])[\]\[])(?!\w))
  | (?<!\S)(?:[()]-?'?[:=]|\(-?;|D:|[xX]-?\)++|[8B]-\))(?![\w()])
  | :[A-Za-z][A-Za-z\d_+-]{{1,30}}+:(?![\d/])
  | </?3++(?![\d%]|[.,]\d)
  | \^[_.o-]{{0,20}}+\^++(?:['"](?!\w))?
  | (?<!\w)(?:[xX]'?D++|xd++|[oO0]_{{1,20}}+[oO0]|o\.O|O\.[oO]|T[_.]T|[uUxXvVeéè]_[uUxXvVeéè]){_END}(?<!0_0\d)
  | -(?:_{{1,20}}+|\.)-['"]?|>[_.]{{0,20}}+<|>_>|<_<|\*[_.o]\*|;_;|@_@|\._\.|=_=|\\[oOm]/
"""
_NUMBER = r"""
    (?:\d-)?\d{3}[-/]\d{3}-\d{4}(?!\d) | \d{3}-\d{4}(?![\d-]) | \d{5}-\d{4}(?!\d)
  | \d{1,4}-\d\d?-\d{2,4}(?![\d-])
  | (?:(?<!\S)\.)?\d++(?:[.,:/]\d++)++
  | (?<!\S)\.\d++
"""
_FILE = r"\w[\w-]{0,63}+\.(?i:docx?|xlsx?|pptx?|pdf|txt|html?|php|jpe?g|png|gif|zip|exe|mp[34]|csv|js|py)\b"
_WORD = rf"{_ALNUM}++(?:(?:['`-]|_++|(?<=[A-Z])&(?=[A-Z])|\*{{1,8}}+(?=[a-zA-Z])){_ALNUM}++)*+"


def token_pattern(tables: Tables) -> re.Pattern[str]:
    """Matches at every character but white space. The name of the group says what was found."""
    listed = tables.words | tables.abbreviations | tables.titles
    # Entries that the word pattern finds whole are looked up instead, which is faster.
    word = re.compile(rf"{_WORD}\.?")
    unusual = [entry for entry in listed if not word.fullmatch(read_plainly(entry)[0])]
    alternatives = {
        "url": _URL,
        "email": _EMAIL,
        "listed_smiley": _any_of(smiley for smiley in tables.smileys if " " not in smiley),
        "listed_word": f"(?i:{_any_of(unusual)})",
        "smiley": _SMILEY,
        "mention": r"@\w++(?:@[\w-]{1,63}+(?:\.[\w-]++)++)?",
        "hashtag": r"\#\d{0,20}+[^\W\d]\w*+",
        "file": _FILE,
        "number": _NUMBER,
        "initials": rf"(?:[A-Za-z]\.){{2,12}}(?![\w.])|(?:[A-Za-z]\.){{1,12}}[A-Za-z](?![\w'])",
        "word": rf"{_WORD}(?:\.(?![.]))?",
        "decade": r"(?<!\w)'\d\ds?(?![\w'])",
        "emoji": EMOJI,
        "quote": r"""``|''|‘'|["'`‘“”„«»‹›]""",
        "punct_run": r"-{4,}+>?|<?[-=]{1,3}+>++|<--?|[*=_~+\#|^/\\]{2,}+[*=_~+\#|^-]*+",
        "punct": r"[.!?…]++|,++|-++|<<++|>>++|[;:()\[\]{}–—/¿¡。！？，、]",
        "symbol": r"\$++|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]++|\S",
    }
    return re.compile("|".join(f"(?P<{name}>{body})" for name, body in alternatives.items()), re.VERBOSE)


def spaced_patterns(tables: Tables) -> list[tuple[re.Pattern[str], str]]:
    """Patterns for tokens that hold spaces, each with the kind of token, to search a line as typed."""
    space = "[ \xa0\u202f\u2009]"
    # An opening bracket or a letter after ": " is ordinary text unless a nose, or the line's end, shows.
    smiley = (
        rf"[:;](?:(?: ?['-] | ['-])[()DPp/]|(?<![(\d].) \)| \((?![^()]{{0,200}}\)))(?:\)|(?<=\()\()*+(?!\w)"
    )
    patterns = [(smiley, "smiley")]
    if listed := [smiley for smiley in tables.smileys if " " in smiley]:
        patterns.insert(0, ("|".join(map(re.escape, sorted(listed, key=len, reverse=True))), "smiley"))
    if tables.spaced_numbers:
        thousands = rf"(?<!0)\d{{0,2}}(?:{space}\d\d\d(?!\d))++(?:,\d++)?"
        telephone = rf"(?<=0)\d(?:{space}\d\d){{4}}"
        patterns.append((rf"[0-9](?<!\d\d)(?:{thousands}|{telephone})", "number"))
    return [(re.compile(pattern), kind) for pattern, kind in patterns]


def _any_of(entries: Iterable[str]) -> str:
    plain = sorted({read_plainly(entry)[0] for entry in entries} - {""}, key=lambda text: (-len(text), text))
    return "|".join(re.escape(text) + (_END if text[-1].isalnum() else "") for text in plain) or "(?!)"
