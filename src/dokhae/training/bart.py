"""A new BART: transformers' architecture, with first weights that make copying easy to learn.

Denoising is mostly copying. From the usual weights, a narrow model's decoder is slow to find the
encoder, and spends its first hundreds of steps as a plain language model.
"""

import math
from typing import Any

import torch
from transformers import BartConfig, BartForConditionalGeneration

from dokhae.training.plan import POSITIONS, SIZES, Plan

_SHARPNESS = 1.5  # a query's score for its own key is then about 5.5, at any width


def new_bart(plan: Plan) -> Any:
    width, layers, heads = SIZES[plan.size]
    sizes = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
    options: dict[str, Any] = {
        f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in sizes.items()
    }
    options |= {f"{role}_token_id": plan.specials[role] for role in ("bos", "eos", "pad")}
    spread = 0.02 * math.sqrt(768 / width)  # BART-base's, kept to the same gain
    config = BartConfig(
        d_model=width,
        vocab_size=plan.tokenizer.vocab_size,
        max_position_embeddings=POSITIONS,
        decoder_start_token_id=plan.specials["eos"],
        init_std=spread,
        **options,
    )
    model: Any = BartForConditionalGeneration(config)
    with torch.no_grad():
        # Both sides start with the same positions, in which near places look alike.
        for side in (model.model.encoder, model.model.decoder):
            table = side.embed_positions.weight
            table.copy_(spread * math.sqrt(2) * _sinusoids(len(table), width))
        # With keys as queries, and an output that undoes the values, cross-attention starts by
        # fetching what resembles the query: a kind of mimetic initialisation.
        for layer in model.model.decoder.layers:
            attention = layer.encoder_attn
            attention.k_proj.weight.copy_(attention.q_proj.weight.mul_(_SHARPNESS))
            attention.out_proj.weight.copy_(attention.v_proj.weight.T)
    return model


def _sinusoids(places: int, width: int) -> torch.Tensor:
    """`[places, width]`: the sines and cosines of `place / 10000^(2i / width)`."""
    angles = torch.arange(places)[:, None] * 1e4 ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)
