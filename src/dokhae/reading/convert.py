"""A checkpoint to a folder that onnxruntime and `tokenizers` can run alone."""

import logging
from pathlib import Path

import onnx

from dokhae.errors import InputError, require_extra
from dokhae.reading import bert
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.settings import NETWORK, TOKENIZER
from dokhae.storage import StrPath

log = logging.getLogger(__name__)


def convert(model: StrPath | None, folder: Path, *, int8: bool) -> None:
    checkpoint = open_checkpoint(model)
    settings = checkpoint.settings()
    (folder / TOKENIZER).write_text(checkpoint.tokenizer_json(), "utf-8")
    if bert.is_bert_like(checkpoint.config):
        try:
            network = bert.build(checkpoint, settings, int8=int8)
        except KeyError as error:
            raise InputError(
                f"{checkpoint.name}: has no {error} among its weights and config; "
                "expected a whole checkpoint from save_pretrained"
            ) from None
    else:
        require_extra("train", f"converting a {checkpoint.config['model_type']} model")
        from dokhae.reading.export import export

        network = export(checkpoint, settings, int8=int8)
    # Weights go beside the graph, because one protobuf holds at most 2 GB.
    onnx.save(network, folder / NETWORK, save_as_external_data=True, location=f"{NETWORK}.data")
    settings.save(folder)
    log.info("converted %s to %s ONNX", checkpoint.name, "int8" if int8 else "fp32")
