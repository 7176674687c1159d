"""An exported network, run by ONNX Runtime."""

from collections.abc import Sequence

import onnxruntime

from verlan.store import Arrays

_FORMAT_1_NAMES = {"functions": "tag_functions"}
"""The one output that graphs exported in model format 1 name otherwise."""


class Graph:
    """Its inputs and outputs have names, and are [sentence, word, unit]."""

    def __init__(self, serialized: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Workers are processes, each with its core.
        options.enable_mem_pattern = False  # It keeps a plan for each shape of input, and saves no time.
        try:
            self._session = onnxruntime.InferenceSession(serialized, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise ValueError(error) from None
        outputs = {_FORMAT_1_NAMES.get(one.name, one.name): one for one in self._session.get_outputs()}
        self._stored_names = {name: output.name for name, output in outputs.items()}
        self.sizes = {name: output.shape[-1] for name, output in outputs.items()}

    def __call__(self, inputs: Arrays, outputs: Sequence[str]) -> Arrays:
        found = self._session.run([self._stored_names[name] for name in outputs], inputs)
        return dict(zip(outputs, found, strict=True))
