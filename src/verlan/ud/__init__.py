"""From what an engine found over a sentence's standard words to `ud_words` and `entities`."""
