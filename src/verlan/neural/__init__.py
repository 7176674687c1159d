"""The ``neural`` engine: one encoder with a head for each layer of analysis, run by ONNX Runtime."""
