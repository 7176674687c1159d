"""Training the ``neural`` engine. Everything here needs the ``train`` extra."""

from importlib.util import find_spec

from verlan.errors import MissingExtraError

if not all(map(find_spec, ("torch", "transformers", "onnx", "onnxscript"))):
    raise MissingExtraError(
        "neural training needs Verlan's `train` extra; in Verlan's folder, run: pip install \".[train]\""
    )
