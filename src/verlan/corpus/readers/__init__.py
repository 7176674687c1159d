"""One streaming reader for each kind of input file."""
