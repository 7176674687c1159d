"""Stops the libraries that Verlan uses from reporting to their makers."""

import os
import sys

_SWITCHES = {
    # Merely importing ONNX Runtime stores a device id and starts to upload events to Microsoft.
    "ORT_DISABLE_TELEMETRY": "1",
    # While it fetches an encoder for training, the Hugging Face client describes the machine and the
    # download, and transformers asks a public service to convert the encoder's weights.
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}


def disable_telemetry() -> None:
    """Turn telemetry off in this process and in those that it starts.

    The libraries read the variables as they are imported, so those that the program has already imported
    are told directly. ONNX Runtime has by then queued its start-up event, which nothing can take back, but
    it records nothing about Verlan's models or their runs.
    """
    os.environ.update(_SWITCHES)
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
    if hub_settings := sys.modules.get("huggingface_hub.constants"):
        vars(hub_settings)["HF_HUB_DISABLE_TELEMETRY"] = True
