"""Readers and writers of treebanks and of analysed posts."""

from verlan.formats.readers import read_documents, read_treebank

__all__ = ["read_documents", "read_treebank"]
