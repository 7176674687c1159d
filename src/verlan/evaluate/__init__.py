"""Scores of trees, tags, tokens and normalised spelling against gold files."""
