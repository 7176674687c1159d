"""The data model: a post, and what each stage learns about it."""

from verlan.document.model import Change, Document, Entity, Link, Sentence, Token, UdWord, Word

__all__ = ["Change", "Document", "Entity", "Link", "Sentence", "Token", "UdWord", "Word"]
