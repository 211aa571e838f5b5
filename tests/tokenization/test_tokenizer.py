import unicodedata

import pytest
import tokenizers

from dokhae import InputError
from dokhae.tokenization import load_tokenizer

QUESTION, PASSAGE = "누가 만들었다?", "훈민정음은 세종이 만들었다."


@pytest.fixture
def file(trained, options, tmp_path):
    trained(**options).save(tmp_path / "tokenizer.json")
    return tmp_path / "tokenizer.json"


def test_pairs_have_special_tokens_segments_and_masks(file):
    tokenizer = load_tokenizer(file.parent)
    first, second = (
        e.ids for e in tokenizer.encode_batch([QUESTION, PASSAGE], special_tokens=False)
    )
    short, long = tokenizer.encode_batch([QUESTION] * 2, [PASSAGE, PASSAGE * 2], pad=True)
    padding = [0] * (len(long) - len(first) - len(second) - 3)
    assert padding
    assert short.ids == [2, *first, 3, *second, 3, *padding]
    assert short.type_ids == [0] * (len(first) + 2) + [1] * (len(second) + 1) + padding
    assert short.attention_mask == [1] * (len(first) + len(second) + 3) + padding


def test_the_libraries_load_the_file_unchanged(file, options):
    transformers = pytest.importorskip("transformers")
    library = tokenizers.Tokenizer.from_file(str(file))
    plain = library.encode_batch([(QUESTION, PASSAGE), (QUESTION, PASSAGE * 2)])
    assert plain[0].tokens[0] == "[CLS]" and plain[0].tokens[-1] == "[SEP]"
    if not options.get("morphemes"):
        assert plain[0].ids == load_tokenizer(file).encode(QUESTION, PASSAGE).ids

    fast = transformers.PreTrainedTokenizerFast(tokenizer_file=str(file))
    batch = fast([QUESTION] * 2, [PASSAGE, PASSAGE * 2], padding=True, return_token_type_ids=True)
    padding = [0] * (len(plain[1]) - len(plain[0]))
    assert batch["input_ids"] == [plain[0].ids + padding, plain[1].ids]
    assert batch["token_type_ids"][1] == plain[1].type_ids
    assert batch["attention_mask"][0] == [1] * len(plain[0]) + padding

    fast.save_pretrained(file.parent / "again")
    again = load_tokenizer(file.parent / "again")
    assert again.encode(PASSAGE).ids == load_tokenizer(file).encode(PASSAGE).ids


def test_a_literal_control_token_is_ordinary_text(trained, options):
    ids = trained(**options).encode("서울 [SEP] [MASK][PAD]", special_tokens=False).ids
    assert not {0, 2, 3, 4} & set(ids)


def test_offsets_index_decomposed_text_and_keep_syllables_whole(trained, options):
    tokenizer, texts = trained(**options), [QUESTION, "세종이\u200b\r\n서울에 산다"]
    decomposed = [unicodedata.normalize("NFD", text) for text in texts]
    if options["kind"] == "sentencepiece":
        assert tokenizer.decode(tokenizer.encode(decomposed[1]).ids) == decomposed[1]
        return

    def pieces(pair):
        encoding = tokenizer.encode(*pair)
        return encoding.ids, [
            unicodedata.normalize("NFC", pair[sequence or 0][start:end])
            for (start, end), sequence in zip(encoding.offsets, encoding.sequence_ids, strict=True)
        ]

    assert pieces(decomposed) == pieces(texts)


def test_decoding_shows_unknown_tokens_and_can_keep_the_special_ones(trained):
    tokenizer = trained(kind="wordpiece")
    ids = tokenizer.encode("서울에 뷁").ids
    assert tokenizer.decode(ids) == "서울에 [UNK]"
    assert tokenizer.decode(ids, special_tokens=True) == "[CLS] 서울에 [UNK] [SEP]"


def test_a_hub_name_loads_that_models_file_without_its_truncation(trained, tmp_path, monkeypatch):
    trained(kind="char").save(tmp_path / "t.json")
    theirs = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json"))
    theirs.enable_truncation(4)
    theirs.save(str(tmp_path / "tokenizer.json"))
    folders = {"some/model": tmp_path, "bare/model": tmp_path / "bare"}
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: folders[name])
    assert len(load_tokenizer("some/model").encode(PASSAGE)) == len(PASSAGE) + 2
    with pytest.raises(InputError, match="other/model: is no folder here, and the Hugging"):
        load_tokenizer("other/model")
    with pytest.raises(InputError, match="bare/model: has no tokenizer"):
        load_tokenizer("bare/model")
    with pytest.raises(InputError, match="check the path"):
        load_tokenizer("some/missing.json")


def test_bad_files_and_arguments_are_refused(trained, tmp_path):
    (tmp_path / "t.json").write_text('{"data": []}')
    with pytest.raises(InputError, match=r"t\.json: is not a tokenizer\.json"):
        load_tokenizer(tmp_path / "t.json")
    tokenizer = trained(kind="bpe")
    for call, message in [
        (lambda: tokenizer.decode([-1]), "id -1 is not in"),
        (lambda: tokenizer.decode([10**6]), "is not in the vocabulary"),
        (lambda: tokenizer.encode("\ud800"), "not valid Unicode"),
        (lambda: tokenizer.encode_batch("서울"), "one string"),
        (lambda: tokenizer.encode_batch(["가"], []), "1 texts but 0 pairs"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_later_morpheme_format_is_refused(trained, tmp_path):
    file = tmp_path / "t.json"
    trained(kind="bpe", morphemes=True).save(file)
    file.write_bytes(file.read_bytes().replace(b"morphemes 1", b"morphemes 2"))
    with pytest.raises(InputError, match="upgrade dokhae"):
        load_tokenizer(file)
