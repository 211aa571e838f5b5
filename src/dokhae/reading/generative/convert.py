"""A sequence-to-sequence checkpoint to a folder that CTranslate2 and `tokenizers` can run alone."""

import logging
from pathlib import Path
from typing import Any

from dokhae.errors import InputError
from dokhae.reading.checkpoint import open_generative
from dokhae.reading.generative.template import template_of
from dokhae.reading.settings import TOKENIZER
from dokhae.storage import StrPath

log = logging.getLogger(__name__)


def convert(model: StrPath | None, folder: Path, *, int8: bool) -> None:
    checkpoint = open_generative(model)
    template, tokenizer = template_of(checkpoint), checkpoint.tokenizer_json()
    import torch
    from ctranslate2.converters import transformers as loaders

    from dokhae.reading.generative.network import load_model, start_token

    network = load_model(checkpoint)
    config = network.config
    if config.model_type == "bart":
        # The converter reads these, though transformers' BART has long ignored them.
        config.normalize_before, config.normalize_embedding = False, True
    loader = {"bart": loaders.BartLoader, "t5": loaders.T5Loader, "mt5": loaders.MT5Loader}
    try:
        with torch.no_grad():
            spec = loader[config.model_type]().get_model_spec(network)
    except KeyError as error:
        raise InputError(
            f"{checkpoint.name}: CTranslate2 has no activation {error}; use another model"
        ) from None
    _name_tokens_by_id(spec, config, start_token(config))
    spec.validate()
    spec.optimize("int8" if int8 else "float32")
    spec.save(str(folder))
    (folder / TOKENIZER).write_text(tokenizer, "utf-8")
    template.save(folder)
    log.info("converted %s to %s CTranslate2", checkpoint.name, "int8" if int8 else "fp32")


def _name_tokens_by_id(spec: Any, config: Any, start: int) -> None:
    """CTranslate2 takes tokens as strings. Spelling each as its id suits every tokenizer."""
    names = list(map(str, range(config.vocab_size)))
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.config.bos_token = spec.config.decoder_start_token = str(start)
    spec.config.eos_token = spec.config.unk_token = str(config.eos_token_id)
