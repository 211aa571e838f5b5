"""The asker: a masked language model that learns to write an answer and its question.

It reads a passage once, and then writes several pairs side by side, each blind to the others. Every
token is predicted at a <mask> after the tokens before it, which is what the model was pre-trained
to do, so a few thousand questions teach it. An empty answer leads to a question that has none.
"""

import json
import random
from collections import defaultdict
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import nn
from torch.nn.functional import cross_entropy, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM

from dokhae.reading.network import quiet
from dokhae.storage import replacing
from dokhae.training.samples import length_grouped
from dokhae.training.stepper import fast_kernels
from dokhae.training.task import Task

OPEN, PAD, CLOSE = 0, 1, 2  # XLM-R's; its positions start after PAD
_PASSAGE_TOKENS, _PAIR_TOKENS, _PAIRS = 380, 42, 9
_CHOICES, _TEMPERATURE = 20, 0.85
_PASSAGES = 256  # written for at once


class Asker(nn.Module):
    """`folder` is from `vocabulary.prune`: its last embedding is <mask>.

    A text is `[tokens, 3]`: the id, the position, and the pair it belongs to (0 is the passage).
    """

    def __init__(self, folder):
        super().__init__()
        with quiet():
            self.model = AutoModelForMaskedLM.from_pretrained(folder)
        self.mask = self.model.config.vocab_size - 1
        self.tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()

    def ids(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def passage(self, text):
        ids = [OPEN, *self.ids(text)[:_PASSAGE_TOKENS], CLOSE]
        return [(id_, position, 0) for position, id_ in enumerate(ids, PAD + 1)]

    def forward(self, texts, wanted):
        """The logits at the flat indices `wanted`."""
        return self.model.lm_head(self._encode(texts, texts).flatten(0, 1)[wanted])

    def _encode(self, new, seen, cache=None):
        """States of `new`, the last tokens of `seen`. `cache` has the others' keys and values."""
        (_, place, pair), (ids, places, pairs) = (
            new[:, :, None].unbind(-1),
            seen[:, None].unbind(-1),
        )
        earlier = (pair == pairs) & (places < place) & (ids != self.mask)
        allowed = ((pairs == 0) | earlier) & (ids != PAD)
        start, end = seen.shape[1] - new.shape[1], seen.shape[1]
        allowed.diagonal(start, 1, 2).fill_(True)
        encoder, heads = self.model.base_model, self.model.config.num_attention_heads
        x = encoder.embeddings(new[..., 0], torch.zeros_like(new[..., 0]), new[..., 1])
        for n, layer in enumerate(encoder.encoder.layer):
            own = layer.attention.self
            q, k, v = (
                each(x).unflatten(2, (heads, -1)).transpose(1, 2)
                for each in (own.query, own.key, own.value)
            )
            if cache is not None:
                if n not in cache:
                    room = end + cache["room"]
                    cache[n] = k.new_empty((2, len(k), heads, room, k.shape[-1]))
                cache[n][0, :, :, start:end], cache[n][1, :, :, start:end] = k, v
                k, v = cache[n][:, :, :, :end]
            attended = scaled_dot_product_attention(q, k, v, allowed[:, None])
            x = layer.attention.output(attended.transpose(1, 2).flatten(2), x)
            x = layer.output(layer.intermediate(x), x)
        return x

    @torch.no_grad()
    def write(self, passages, count):
        """`[passages, count, tokens]`: the ids of answer, CLOSE, question, CLOSE."""
        device = self.model.device
        seen = _padded(map(self.passage, passages)).to(device)
        cache = {"room": (_PAIR_TOKENS + 1) * count}
        self._encode(seen, seen, cache)
        quoted = torch.zeros((len(seen), self.mask + 1), dtype=torch.bool, device=device)
        quoted.scatter_(1, seen[..., 0], True)
        masks = torch.full((len(seen), count, 3), self.mask, device=device)
        masks[..., 1] = seen[..., 1].amax(1, keepdim=True) + 1
        masks[..., 2] = torch.arange(1, count + 1, device=device)
        last, written = masks[:, :0], masks[..., :0]
        for _ in range(_PAIR_TOKENS):
            seen = torch.cat([seen, last], 1)
            states = self._encode(torch.cat([last, masks], 1), torch.cat([seen, masks], 1), cache)
            logits = self.model.lm_head(states[:, -count:]).float()
            answering = (written != CLOSE).all(2, keepdim=True)
            logits, ids = logits.masked_fill(answering & ~quoted[:, None], -1e4).topk(_CHOICES)
            noise = -torch.empty_like(logits).exponential_().log()  # Gumbel's
            chosen = ids.gather(2, (logits / _TEMPERATURE + noise).argmax(2, keepdim=True))
            written, last = torch.cat([written, chosen], 2), torch.cat([chosen, masks[..., 1:]], 2)
            masks[..., 1] += 1
        return written.tolist()

    def questions(self, passages, count):
        """For each passage, up to `count` different questions, with their answers."""
        order = sorted(range(len(passages)), key=lambda n: len(self.ids(passages[n])))
        found = [{} for _ in passages]
        for start in range(0, len(order), _PASSAGES):
            numbers = order[start : start + _PASSAGES]
            with fast_kernels(self.model.device):
                written = self.write([passages[n] for n in numbers], count)
            for n, pairs in zip(numbers, written, strict=True):
                for ids in (ids for ids in pairs if ids.count(CLOSE) >= 2):
                    middle = ids.index(CLOSE)
                    parts = ids[:middle], ids[middle + 1 : ids.index(CLOSE, middle + 1)]
                    answer, question = (self.tokenizer.decode(part).strip() for part in parts)
                    if question and answer in passages[n]:
                        found[n][question] = answer
        return found


class AskingTask(Task):
    """Learns from `questions`. Saving asks about `passages`, each a dict with a "context"."""

    def __init__(self, folder, questions, batch_size, passages, count, output):
        self.model = asker = Asker(folder)
        self.settings = {"model": str(folder), "questions": len(questions)}
        self._batch_size, self._job = batch_size, (passages, count, output)
        pairs = defaultdict(list)
        for question in questions:
            answer = question.words(question.answer) if question.answer else ""
            ids = [*asker.ids(answer), CLOSE, *asker.ids(question.text), CLOSE]
            if len(ids) <= _PAIR_TOKENS + 8:
                pairs[question.context].append(ids)
        self._texts = [
            self._text(passage, each[start : start + _PAIRS])
            for context, each in pairs.items()
            if len(passage := asker.passage(context)) < _PASSAGE_TOKENS
            for start in range(0, len(each), _PAIRS)
        ]

    def _text(self, passage, pairs):
        """The passage, the pairs, and a mask for each of their tokens, which is a fourth column."""
        first = passage[-1][1] + 1
        told = [(id_, first + n, k) for k, ids in enumerate(pairs, 1) for n, id_ in enumerate(ids)]
        masked = [(self.model.mask, position, k, id_) for id_, position, k in told]
        return torch.tensor([(*token, -1) for token in passage + told] + masked)

    def batches(self, epoch):
        return length_grouped(self._texts, self._batch_size, random.Random(epoch))

    def loss(self, model, batch, device):
        texts = _padded(batch)
        wanted = (texts[..., 0].flatten() == self.model.mask).nonzero()[:, 0].to(device)
        texts = texts.to(device)
        return cross_entropy(model(texts[..., :3], wanted).float(), texts[..., 3].flatten()[wanted])

    def validate(self, device):
        return {}

    def save(self, folder, history):
        passages, count, output = self._job
        found = self.model.questions([passage["context"] for passage in passages], count)
        with replacing(output) as file, file.open("w", encoding="utf-8") as lines:
            for passage, questions in zip(passages, found, strict=True):
                print(
                    json.dumps(passage | {"questions": questions}, ensure_ascii=False), file=lines
                )


def _padded(texts):
    return pad_sequence([torch.as_tensor(text) for text in texts], True, PAD)
