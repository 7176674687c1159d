"""Analysed posts as a page that needs no other file and runs no script.

A page streams: `header`, then `write_html` for each post, then `footer`.
"""

from importlib.resources import files

from verlan.document import Document
from verlan.tree.drawing import escape

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
article { content-visibility: auto; contain-intrinsic-size: auto 20rem; }
article .post { font-size: 1.1rem; }
article svg { margin-left: 0; }
"""


def header() -> str:
    """What comes before the first post."""
    look = files("verlan").joinpath("server/static/base.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>Verlan</title>\n<style>\n{look}{_STYLE}</style>\n<main class="stack">\n'
    )


def write_html(document: Document, id: str | int | None = None) -> str:
    """One post: its text, its standard form if that differs, and the drawings of each sentence."""
    parts = [] if id is None else [f'<div><span class="badge">{escape(str(id))}</span></div>']
    parts.append(f'<p class="post">{escape(document.text)}</p>')
    if document.normalized not in (None, document.text):
        parts.append(f'<p class="post muted">{escape(document.normalized or "")}</p>')
    parts += [
        f'<div class="scroll">{one}</div>' for sentence in document.sentences for one in sentence.drawings()
    ]
    return f'<article class="card stack">{"".join(parts)}</article>\n'


def footer() -> str:
    """What comes after the last post."""
    return "</main>\n</html>\n"
