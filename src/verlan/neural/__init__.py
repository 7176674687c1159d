"""The ``neural`` engine: an encoder with tag and span heads, run by ONNX Runtime."""
