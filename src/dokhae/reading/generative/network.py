"""A sequence-to-sequence checkpoint in PyTorch."""

from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from dokhae.errors import InputError
from dokhae.reading.checkpoint import Checkpoint
from dokhae.reading.network import quiet


def load_model(checkpoint: Checkpoint) -> Any:
    """The model in fp32, from safetensors alone, with no weight left to chance."""
    checkpoint.check_weights()
    try:
        with quiet():
            model, report = AutoModelForSeq2SeqLM.from_pretrained(
                checkpoint.folder,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
    except (ValueError, KeyError, RuntimeError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"{checkpoint.name}: transformers cannot load it ({cause}); "
            "expected a BART or T5 model from save_pretrained"
        ) from None
    if lost := set(report["missing_keys"]) - {"final_logits_bias"}:
        raise InputError(f"{checkpoint.name}: has no weight {min(lost)}; expected a whole model")
    return model


def start_token(config: Any) -> int:
    """The decoder's first input: padding for T5, and the end token for BART."""
    start = getattr(config, "decoder_start_token_id", None)
    usual = config.eos_token_id if config.model_type == "bart" else config.pad_token_id
    return int(usual if start is None else start)
