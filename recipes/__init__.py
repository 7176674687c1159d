"""Rebuild every part of the shipped models from the public data."""
