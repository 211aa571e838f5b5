"""A trained reader as the files that ship: one int8 network with probes, and its tokenizer."""

import json
import shutil
import tempfile
from pathlib import Path

import onnx
from probes import fit_probes
from safetensors.numpy import save_file

from dokhae.reading import bert
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.settings import BUILT_IN, NETWORK, TOKENIZER, Settings


def blend(start, trained, share, folder):
    """Write the weights `share` of the way from `start` to `trained`, which forget less."""
    before, after = open_checkpoint(start), open_checkpoint(trained)
    earlier = before.weights()
    weights = {
        name: share * value + (1 - share) * earlier.get(name, value)
        for name, value in after.weights().items()
    }
    save_file(weights, folder / "model.safetensors")
    for name in ("config.json", TOKENIZER):
        shutil.copy(after.folder / name, folder)
    after.settings().save(folder)


def package(model, questions, folder):
    """`questions` are those to fit the probes on."""
    checkpoint = open_checkpoint(model)
    settings = Settings.load(BUILT_IN)  # its thresholds are a start; check them on the new reader
    with tempfile.TemporaryDirectory() as scratch:
        weights = checkpoint.weights() | fit_probes(checkpoint, questions)
        save_file(weights, Path(scratch, "model.safetensors"))
        shutil.copy(checkpoint.folder / "config.json", scratch)
        onnx.save(bert.build(open_checkpoint(scratch), settings, int8=True), folder / NETWORK)
    for name in ("config.json", TOKENIZER):
        content = json.loads((checkpoint.folder / name).read_bytes())
        compact = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
        (folder / name).write_text(compact + "\n", "utf-8")
    shutil.copy(BUILT_IN / "tokenizer_config.json", folder)
    settings.save(folder)
