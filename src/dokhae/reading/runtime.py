"""onnxruntime, imported with its telemetry off: by default it reports to Microsoft."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

onnxruntime.disable_telemetry_events()  # for a program that had imported it already

__all__ = ["onnxruntime"]
