"""The data model: a post, and what each stage learns about it."""

from verlan.document.model import Alternative, Change, Document, Entity, Link, Sentence, Token, UdWord, Word

__all__ = ["Alternative", "Change", "Document", "Entity", "Link", "Sentence", "Token", "UdWord", "Word"]
