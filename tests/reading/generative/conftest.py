import random
from string import ascii_lowercase

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.generative.prompts import Prompter
from dokhae.reading.generative.template import template_of

BART_SIZES = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1}
BART_SIZES |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
BART_SIZES |= {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "max_position_embeddings": 66}
T5_SIZES = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
FACTS = "훈민정음은 세종이 만들었다. 글자는 28자였다."
LESSONS = {"누가 만들었나?": "세종", "글자는 몇 자?": "28자", "어느 나라?": "조선", "날씨는?": None}


def unigram(specials, pieces, layout=None):
    """`layout` is the special tokens around one text and two; KoBART's tokenizer has none."""
    vocabulary = [(piece, -1.0) for piece in [*specials, *pieces]]
    tokenizer = Tokenizer(models.Unigram(vocabulary, specials.index("<unk>")))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer.add_special_tokens(specials)
    if layout:
        ids = [(token, n) for n, token in enumerate(specials)]
        tokenizer.post_processor = processors.TemplateProcessing(*layout, ids)
    return tokenizer


def save(model, tokenizer, folder):
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def prompter_for(folder):
    checkpoint = open_checkpoint(folder, needs_head=False)
    return Prompter(checkpoint.tokenizer_json(), template_of(checkpoint))


@pytest.fixture(scope="session")
def prompter_of():
    return prompter_for


@pytest.fixture(scope="session")
def random_models(tmp_path_factory):
    """A folder for each family, with seven tokens, so that every short sequence can be tried."""
    pieces = ["▁a", "▁b", "c"]
    bart = unigram(
        ["<s>", "<pad>", "</s>", "<unk>"], pieces, ("<s> $A </s>", "<s> $A </s> </s> $B </s>")
    )
    t5 = unigram(["<pad>", "</s>", "<unk>"], [*pieces, "▁"], ("$A </s>", "$A </s> $B </s>"))
    configs = {
        "bart": transformers.BartConfig(vocab_size=7, init_std=0.35, **BART_SIZES),
        "t5": transformers.T5Config(vocab_size=7, decoder_start_token_id=0, **T5_SIZES),
        "mt5": transformers.MT5Config(vocab_size=7, initializer_factor=0.4, **T5_SIZES),
    }
    folders = {}
    for kind, config in configs.items():
        torch.manual_seed(3)
        model = transformers.AutoModelForSeq2SeqLM.from_config(config)
        folders[kind] = save(model, bart if kind == "bart" else t5, tmp_path_factory.mktemp(kind))
    return folders


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A BART laid out as KoBART is, which has learnt LESSONS by heart, whatever the passage.

    To "which?" it has learnt z two times in five, and each of ab, ac and ad once.
    """
    letters = sorted(set(FACTS + "".join(LESSONS) + "조선" + ascii_lowercase) - {" "})
    tokenizer = unigram(["<s>", "</s>", "<usr>", "<pad>", "<unk>"], ["▁", "▁세종이", *letters])
    ids = {"bos_token_id": 1, "eos_token_id": 1, "decoder_start_token_id": 1, "pad_token_id": 3}
    config = transformers.BartConfig(
        vocab_size=tokenizer.get_vocab_size(), dropout=0.0, init_std=0.1, **ids, **BART_SIZES
    )
    torch.manual_seed(0)
    model = transformers.BartForConditionalGeneration(config)
    folder = save(model, tokenizer, tmp_path_factory.mktemp("kobart"))
    prompter, rng = prompter_for(folder), random.Random(0)

    def padded(rows, value):
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, value)

    optimizer = torch.optim.Adam(model.parameters(), 6e-3)
    for _ in range(150):
        lessons = [*LESSONS.items(), *(("which?", each) for each in ("ab", "ac", "ad", "z", "z"))]
        noise = ("".join(rng.choices(FACTS + "abc☃", k=rng.randint(5, 50))) + "." for _ in lessons)
        sources = padded([prompter.prompts(q, next(noise))[0].ids for q, _ in lessons], 3)
        labels = padded([prompter.target(answer) for _, answer in lessons], -100)
        model(input_ids=sources, attention_mask=sources != 3, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return save(model, tokenizer, folder)
