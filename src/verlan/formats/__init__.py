"""Readers and writers of treebanks and of analysed posts."""
