"""Verlan inside other libraries: `spacy`, `nltk`, and `batch` for pandas and Hugging Face datasets."""
