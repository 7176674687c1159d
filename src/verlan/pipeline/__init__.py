"""The way of a post: tokenize, normalize, tag or parse, and project back onto the tokens."""

from verlan.pipeline.options import Options, Stage
from verlan.pipeline.pipeline import BATCH_CHARACTERS, LONGEST_POST, Pipeline, load

__all__ = ["BATCH_CHARACTERS", "LONGEST_POST", "Options", "Pipeline", "Stage", "load"]
