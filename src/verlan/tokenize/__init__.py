"""Sentences and tokens, cut as the treebanks cut them and tied to the characters of the text."""

from verlan.tokenize.tokenizer import Tokenizer

__all__ = ["Tokenizer"]
