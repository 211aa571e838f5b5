import os
from pathlib import Path
from string import ascii_lowercase, digits
from types import SimpleNamespace

import pytest
from hypothesis import settings

import dokhae
from dokhae.cli.main import run

# Tiny models gain nothing from threads, which crawl when the cores are busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command line in this process; the result has `status`, `out` and `err`."""

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("DOKHAE_DATA"):
        pytest.skip("set DOKHAE_DATA to the folder of public data sets")
    return Path(os.environ["DOKHAE_DATA"])


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOKHAE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def reader():
    """The built-in reader."""
    return dokhae.Reader()


_BERT_SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
_SIZES = {
    "bert": _BERT_SIZES,
    "electra": _BERT_SIZES | {"embedding_size": 16},
    "roberta": _BERT_SIZES | {"type_vocab_size": 1},
    "xlm-roberta": _BERT_SIZES | {"type_vocab_size": 1},
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64},
    "bart": {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.2}
    | {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "eos_token_id": 3},
}


@pytest.fixture
def tiny_checkpoint(tmp_path):
    """Save a random model of one `kind`, under a WordPiece tokenizer that gives segment ids."""
    import torch
    import transformers

    def save(kind="bert", auto="AutoModelForQuestionAnswering", **options):
        letters = (
            "훈민정음은세종이만들었다누가나서울부산대구광주에서산어디사는.?"
            + ascii_lowercase
            + digits
        )
        letters = sorted(set(letters))
        pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *letters]
        pieces += [f"##{letter}" for letter in letters]
        vocabulary = {piece: index for index, piece in enumerate(pieces)}
        shared = {"vocab_size": len(pieces), "pad_token_id": 1, "max_position_embeddings": 66}
        settings = {**_SIZES[kind], **shared, "initializer_range": 0.2, **options}
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, **settings)
        folder = tmp_path / kind
        getattr(transformers, auto).from_config(config).save_pretrained(folder)
        transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
        return folder

    return save
