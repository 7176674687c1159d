"""Analysed posts as a page that needs no other file and runs no script, and as a notebook's output.

A page streams: `header`, then `write_html` for each post, then `footer`.
"""

from importlib.resources import files

from verlan.document import Document, Sentence
from verlan.formats.svg import draw, escape
from verlan.tree import Tree

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
article { content-visibility: auto; contain-intrinsic-size: auto 20rem; }
article .post { font-size: 1.1rem; }
article .tree { margin-left: 0; }
"""
_MOST_IN_NOTEBOOK = 20
"""Sentences. A notebook saves its outputs, and a stray novel would make it too heavy to open."""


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
    """One post: its text, its standard form if that differs, and a drawing of each sentence."""
    parts = [] if id is None else [f'<div><span class="badge">{escape(str(id))}</span></div>']
    parts.append(f'<p class="post">{escape(document.text)}</p>')
    if document.normalized not in (None, document.text):
        parts.append(f'<p class="post muted">{escape(document.normalized or "")}</p>')
    parts += [f'<div class="scroll">{draw_sentence(sentence)}</div>' for sentence in document.sentences]
    return f'<article class="card stack">{"".join(parts)}</article>\n'


def footer() -> str:
    """What comes after the last post."""
    return "</main>\n</html>\n"


def in_notebook(document: Document) -> str:
    """The drawings of a post's sentences, with no style sheet to leak into the notebook."""
    shown, hidden = document.sentences[:_MOST_IN_NOTEBOOK], len(document.sentences) - _MOST_IN_NOTEBOOK
    parts = [f'<div style="overflow-x: auto">{draw_sentence(sentence)}</div>' for sentence in shown]
    if hidden > 0:
        parts.append(f"<p>… and {hidden:,} more in <code>.sentences</code></p>")
    # The classes keep MathJax from reading what stands between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts) or "No sentence"}</div>'


def draw_sentence(sentence: Sentence) -> str:
    """The tree over the tokens, or whatever earlier stages found, with each standard form under its token."""
    tokens = sentence.tokens
    if sentence.tree is None and sentence.normalized_tree is not None:
        return draw(sentence.normalized_tree)
    tree = sentence.tree or Tree(
        tuple(token.text for token in tokens),
        tuple(token.tag or "" for token in tokens),
        offsets=tuple((token.start, token.end) for token in tokens),
    )
    return draw(tree, glosses=["" if token.norm == token.text else token.norm or "" for token in tokens])
