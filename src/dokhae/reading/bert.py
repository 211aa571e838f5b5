"""BERT, ELECTRA, RoBERTa, XLM-R and DistilBERT as ONNX, straight from their weights.

They are one network under different names, so writing it out needs no PyTorch and lets us choose
the fastest kernels. The graph reads one window with no padding: nothing is masked, no work is
wasted, and no other question can shift a window's int8 scales.
"""

import re
from typing import Any

import numpy as np
import onnx

from dokhae.reading.checkpoint import CHARACTER_HEAD, ROBERTA_FAMILY, Checkpoint
from dokhae.reading.graph import Graph, Weights, ints
from dokhae.reading.settings import Settings
from dokhae.reading.windows import DEAD

PROBE = "probe"

_RENAMED = {
    r"^(bert|electra|roberta|distilbert)\.": "",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
    r"^transformer\.": "encoder.",
    r"\.q_lin\.": ".self.query.",
    r"\.k_lin\.": ".self.key.",
    r"\.v_lin\.": ".self.value.",
    r"\.out_lin\.": ".output.dense.",
    r"\.sa_layer_norm\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
}


def is_bert_like(config: dict[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", "electra", "distilbert", *ROBERTA_FAMILY)
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def build(checkpoint: Checkpoint, settings: Settings, *, int8: bool) -> onnx.ModelProto:
    """`ids [T]`, `segments [T]`, `rows [R, 4]` -> `logits [R, 2]`, for start and end.

    A checkpoint with probes also takes `kept`: how many tokens go on after each probe.
    """
    encoder = Encoder(checkpoint.weights(), checkpoint, int8=int8)
    x = encoder.embed()
    for layer in range(encoder.layers):
        x = encoder.narrow(encoder.layer(x, layer), layer)
    return encoder.finish(encoder.head(x, settings))


class Encoder(Graph):
    """The parts of the network. Hidden states are `[1, T, width]`."""

    def __init__(self, weights: Weights, checkpoint: Checkpoint, *, int8: bool) -> None:
        super().__init__({_bert_name(name): value for name, value in weights.items()}, int8=int8)
        config = checkpoint.config
        self.layers = config.get("num_hidden_layers") or config["n_layers"]
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._first_position = checkpoint.first_position
        self._ids, self._rows = self.input("ids", ["T"]), self.input("rows", ["R", 4])
        self._probes = [n for n in range(self.layers) if f"{PROBE}.{n}.weight" in weights]
        self._kept = self.input("kept", [len(self._probes)]) if self._probes else ""
        self._places = ""  # once tokens are dropped, the position of each that is left

    def embed(self) -> str:
        ids, segments = self._ids, self.input("segments", ["T"])
        first = ints(self._first_position)
        positions = self.weight("embeddings.position_embeddings.weight")
        parts = [
            self.embedding(ids, "embeddings.word_embeddings"),
            self.op("Slice", positions, first, self.op("Add", first, self.op("Shape", ids))),
        ]
        if (types := "embeddings.token_type_embeddings.weight") in self.weights:
            parts.append(self.op("Gather", self.weight(types), segments))
        x = self.op("Unsqueeze", self.op("Sum", *parts), ints(0))
        x = self.layer_norm(x, "embeddings.LayerNorm", self._epsilon)
        if "embeddings_project.weight" in self.weights:  # ELECTRA's narrow embeddings
            x = self.linear(x, "embeddings_project", exact=True)
        return x

    def layer(self, x: str, index: int) -> str:
        name = f"encoder.layer.{index}"
        qkv = [self.linear(x, f"{name}.attention.self.{n}") for n in ("query", "key", "value")]
        attended = self.op("MultiHeadAttention", *qkv, num_heads=self._heads)
        x = self._add_back(x, attended, f"{name}.attention.output")
        wide = self.op("Gelu", self.linear(x, f"{name}.intermediate.dense", by_token=True))
        return self._add_back(x, wide, f"{name}.output", by_token=True)

    def narrow(self, x: str, index: int) -> str:
        """Keep the question, and the passage tokens that this layer's probe finds likeliest."""
        if index not in self._probes:
            return x
        places = self._places or self._count(self._ids)
        first = self.op("GatherND", self._rows, ints(1, 0))
        last = self.op("Sub", self.op("Size", self._ids), np.int64(1))
        pinned = self.op("Or", self.op("Less", places, first), self.op("Equal", places, last))
        scores = self.op("MatMul", self.op("Squeeze", x, ints(0)), self._probe(index))
        scores = self.op("Where", pinned, np.float32(np.inf), scores)
        count = self.op("Gather", self._kept, ints(self._probes.index(index)))
        best = self.op("TopK", scores, count)
        self._places = self.op("Gather", places, best)
        return self.op("Gather", x, best, axis=1)

    def head(self, x: str, settings: Settings) -> str:
        """The character head is `tok(h) + out(gelu(proj(h) + ch[c] + nx[c'] + pos[place]))`."""
        token, *features = (self.op("Gather", self._rows, np.int64(i), axis=1) for i in range(4))
        x = self.op("Squeeze", x, ints(0))
        if not self._places:
            return self._logits(x, token, features, settings)
        nowhere = self.op("Expand", np.int64(-1), self.op("Shape", self._ids))
        slots = self.op("ScatterElements", nowhere, self._places, self._count(self._places))
        token = self.op("Gather", slots, token)
        dropped = self.op("Unsqueeze", self.op("Less", token, np.int64(0)), ints(1))
        logits = self._logits(x, token, features, settings)
        return self.op("Where", dropped, np.float32(DEAD), logits)

    def _logits(self, x: str, token: str, features: list[str], settings: Settings) -> str:
        def by_row(name: str) -> str:
            return self.op("Gather", self.linear(x, name, exact=True), token)

        if settings.head == "token":
            return by_row("qa_outputs")
        tables = (f"{CHARACTER_HEAD}.{name}" for name in ("ch", "nx", "pos"))
        mixed = self.op(
            "Sum", by_row(f"{CHARACTER_HEAD}.proj"), *map(self.embedding, features, tables)
        )
        refined = self.linear(self.op("Gelu", mixed), f"{CHARACTER_HEAD}.out", exact=True)
        return self.op("Add", by_row(f"{CHARACTER_HEAD}.tok"), refined)

    def _probe(self, index: int) -> str:
        return self.weight(f"{PROBE}.{index}.weight")

    def _count(self, vector: str) -> str:
        return self.op("Range", np.int64(0), self.op("Size", vector), np.int64(1))

    def _add_back(self, x: str, branch: str, name: str, *, by_token: bool = False) -> str:
        # Two operators, because the fused SkipLayerNormalization is five times slower on a CPU.
        total = self.op("Add", x, self.linear(branch, f"{name}.dense", by_token=by_token))
        return self.layer_norm(total, f"{name}.LayerNorm", self._epsilon)


def _bert_name(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name
