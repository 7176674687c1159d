"""Rebuild the shipped models: ``python -m recipes DATA_DIR``."""

import subprocess
import sys

from verlan.languages import built_in_languages
from verlan.store import SHIPPED, Model

# Each step may read the parts that the steps before it wrote.
STEPS = (
    "tokenizer",
    "lexicon",
    "clusters",
    "noisiness",
    "identifier",
    "register",
    "normalizer",
    "tagger",
    "grammar",
    "functions",
    "neural",
    "self_training",
)

if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    for language in built_in_languages():
        Model.create(SHIPPED / language, language)
    for step in STEPS:
        print(f"== {step}", flush=True)
        subprocess.run([sys.executable, "-m", f"recipes.{step}", sys.argv[1]], check=True)
