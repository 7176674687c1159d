"""Between the tokens as typed and the standard words that engines read, in both directions."""
