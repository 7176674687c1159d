"""From a treebank to a model folder."""

from verlan.training.model import train
from verlan.training.treebanks import read_training_trees

__all__ = ["read_training_trees", "train"]
