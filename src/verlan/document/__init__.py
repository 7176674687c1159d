"""The data model: a post, and what each stage learns about it."""

from verlan.document.model import Change, Document, Link, Sentence, Token, Word

__all__ = ["Change", "Document", "Link", "Sentence", "Token", "Word"]
