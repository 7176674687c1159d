"""How Verlan sets up the process that it runs in."""
