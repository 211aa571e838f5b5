"""Cut XLM-R's 250,000 pieces to those that Korean and English need."""

import json
import re
from collections import Counter

from safetensors.numpy import save_file
from tokenizers import Tokenizer

from dokhae.reading.checkpoint import open_checkpoint

_SPECIAL = 4  # <s>, <pad>, </s>, <unk>
_FEWEST_USES = 3


def pruned_tokenizer(model, texts):
    """The tokenizer's JSON with fewer pieces."""
    text = open_checkpoint(model, needs_head=False).tokenizer_json()
    tokenizer, content = Tokenizer.from_str(text), json.loads(text)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    uses = Counter(id_ for each in texts for id_ in tokenizer.encode(each).ids)
    pieces = content["model"]["vocab"]
    kept = [
        id_
        for id_, (piece, _) in enumerate(pieces)
        if id_ < _SPECIAL
        or uses[id_] >= _FEWEST_USES
        or re.search("[가-힣]", piece)
        or (len(piece) == 1 and (uses[id_] or ord(piece) < 0x250))
    ]
    content["model"]["vocab"] = [pieces[id_] for id_ in kept]
    content["added_tokens"] = [each for each in content["added_tokens"] if each["id"] < _SPECIAL]
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


def prune(model, tokenizer, folder, *, mask=False):
    """Write `model` with only the pieces of `tokenizer` and, if asked, its last one: <mask>."""
    checkpoint = open_checkpoint(model, needs_head=False)
    own = Tokenizer.from_str(checkpoint.tokenizer_json()).get_vocab()
    kept = [own[piece] for piece, _ in json.loads(tokenizer)["model"]["vocab"]]
    kept += [len(own) - 1] * mask
    weights = {
        name: value[kept] if name.endswith(("word_embeddings.weight", "lm_head.bias")) else value
        for name, value in checkpoint.weights().items()
        if "lm_head.decoder" not in name and "pooler" not in name
    }
    save_file(weights, folder / "model.safetensors")
    config = checkpoint.config | {"vocab_size": len(kept), "pad_token_id": 1}
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    (folder / "tokenizer.json").write_text(tokenizer, "utf-8")
