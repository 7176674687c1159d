"""Standard words, tags and phrase-structure trees for French and English as people really type them."""

from verlan.document import Document, Sentence, Token, Word
from verlan.errors import InputError, ModelError, VerlanError
from verlan.tree import Bracket, Tree

__all__ = [
    "Bracket",
    "Document",
    "InputError",
    "ModelError",
    "Sentence",
    "Token",
    "Tree",
    "VerlanError",
    "Word",
]
