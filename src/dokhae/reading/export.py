"""Any other architecture (ALBERT, BART, DeBERTa, ...) to ONNX, through PyTorch's exporter."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor

from dokhae.errors import InputError
from dokhae.reading import runtime  # noqa: F401 (switches telemetry off before the import below)
from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.network import Network
from dokhae.reading.settings import Settings


class _OneWindow(torch.nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, segments: Tensor, rows: Tensor) -> Tensor:
        logits: Tensor = self.network(ids[None], segments[None], rows[None], None)
        return logits[0]


def export(checkpoint: Checkpoint, settings: Settings, *, int8: bool) -> onnx.ModelProto:
    """A graph with the inputs and output of `bert.build`'s."""
    from onnxruntime.quantization import quantize_dynamic

    module = _OneWindow(Network(checkpoint, settings)).eval()
    module.network.model.config.use_cache = False
    example = torch.arange(4, 16), torch.zeros(12).long(), torch.ones(7, 4).long()
    disabled = logging.root.manager.disable
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        logging.disable(logging.WARNING)  # the exporter and the quantiser advise at length
        file = Path(scratch, "model.onnx")
        try:
            torch.onnx.export(
                module,
                example,
                file,
                input_names=["ids", "segments", "rows"],
                output_names=["logits"],
                dynamic_shapes=[{0: torch.export.Dim.DYNAMIC}] * 3,
                verbose=False,
            )
            if not int8:
                return onnx.load(file)
            full = onnx.load(file)
            full.graph.ClearField("value_info")  # the quantiser infers shapes afresh
            quantized = file.with_name("int8.onnx")
            matrices = {each.name for each in full.graph.initializer if len(each.dims) == 2}
            others = [node.name for node in full.graph.node if matrices.isdisjoint(node.input)]
            quantize_dynamic(
                full,
                quantized,
                ["MatMul"],
                per_channel=True,
                # 7-bit weights cannot overflow the int16 sums of CPUs without VNNI.
                reduce_range=True,
                nodes_to_exclude=others,
            )
            return onnx.load(quantized)
        except torch.onnx.OnnxExporterError:
            raise InputError(
                f"{checkpoint.name}: PyTorch cannot export a {checkpoint.config['model_type']} "
                "model to ONNX; use another checkpoint, or --device cuda"
            ) from None
        finally:
            logging.disable(disabled)
