"""The papers' engine: a tagger, a product of latent-annotation grammars and a function labeller."""
