"""Turn the prototype's weights into the built-in reader's files.

    python recipes/convert_reader.py SOURCE

SOURCE holds config.json, tokenizer.json and weights.safetensors: a `BertModel` under `enc.` and
the character head beside it. A tensor `K` with a partner `K.s` is int8, in groups scaled by it.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from safetensors.numpy import load_file, save_file

from dokhae.reading import bert
from dokhae.reading.checkpoint import CHARACTER_HEAD, open_checkpoint
from dokhae.reading.settings import BUILT_IN, NETWORK, TOKENIZER, Settings


def main(source: Path) -> None:
    stored = load_file(source / "weights.safetensors")
    weights = {}
    for name, value in stored.items():
        if f"{name}.s" in stored:
            value = (value * stored[f"{name}.s"].astype(np.float32)).reshape(len(value), -1)
        if not name.endswith(".s"):
            key = name[4:] if name.startswith("enc.") else f"{CHARACTER_HEAD}.{name}"
            weights[key] = value.astype(np.float32)

    with tempfile.TemporaryDirectory() as scratch:
        save_file(weights, Path(scratch, "model.safetensors"))
        shutil.copy(source / "config.json", scratch)
        network = bert.build(open_checkpoint(scratch), Settings.load(BUILT_IN), int8=True)
    onnx.save(network, BUILT_IN / NETWORK)
    for name in ("config.json", TOKENIZER):
        content = json.loads((source / name).read_bytes())
        compact = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
        (BUILT_IN / name).write_text(compact + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
