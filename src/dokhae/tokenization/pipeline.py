"""A trained vocabulary as a `tokenizers` pipeline: normaliser, word splitter, model and decoder.

All of it is the library's own parts, so the saved tokenizer.json needs no code of ours. Each
punctuation mark is a word by itself; hence no text can spell "[SEP]" or "<0x41>" to a model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from dokhae.tokenization.options import Options

PAD, UNK, CLS, SEP, MASK = SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))
SPACE = "▁"
CONTINUATION = "##"

# Noncharacters, which Unicode sets aside for a program's internal use.
ESCAPE = "\ufdd0"
BOUNDARY = "\ufdd1"
# tokenizer.json allows no fields of our own, but a regular expression keeps its comment through
# any library's load and save. This one tells `load_tokenizer` to mark boundaries with Kiwi.
MORPHEME_STAMP = "(?#dokhae morphemes "
MORPHEME_FORMAT = f"{MORPHEME_STAMP}1)"

_PUNCTUATION = r"\p{P}$+<=>^`|~"
_LETTER = rf"[^{_PUNCTUATION}\s{BOUNDARY}]"
_LETTER_AFTER_SPACE = rf"[^{_PUNCTUATION}\s{SPACE}]"


@dataclass(frozen=True)
class Vocabulary:
    """Tokens in the order of their ids, with BPE's merges or Unigram's log-probabilities."""

    tokens: Sequence[str]
    merges: Sequence[tuple[str, str]] = ()
    scores: Sequence[float] = ()


def reserved_tokens(options: Options) -> tuple[str, ...]:
    """Return the tokens that come before the learned ones."""
    return SPECIAL_TOKENS + (BYTE_TOKENS if options.kind == "sentencepiece" else ())


def assemble(vocabulary: Vocabulary, options: Options) -> Tokenizer:
    """Put the reserved and the learned tokens into a complete tokenizer."""
    tokenizer = Tokenizer(_model(vocabulary, options))
    tokenizer.normalizer = normalizers.Sequence(_normalizers(options))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(_splitters(vocabulary, options))
    tokenizer.decoder = decoders.Sequence(_decoders(options))
    tokenizer.add_special_tokens(list(SPECIAL_TOKENS))
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{CLS} $A {SEP}",
        pair=f"{CLS} $A {SEP} $B:1 {SEP}:1",
        special_tokens=[(token, SPECIAL_TOKENS.index(token)) for token in (CLS, SEP)],
    )
    # Length 0 pads nothing, yet names the padding token for transformers' padding=True.
    tokenizer.enable_padding(pad_id=SPECIAL_TOKENS.index(PAD), pad_token=PAD, length=0)
    return tokenizer


def _model(vocabulary: Vocabulary, options: Options) -> models.Model:
    reserved = reserved_tokens(options)
    ids = {token: i for i, token in enumerate([*reserved, *vocabulary.tokens])}
    if options.kind == "word":
        return models.WordLevel(ids, unk_token=UNK)
    if options.unigram:
        scores = [0.0] * len(reserved) + list(vocabulary.scores)
        return models.Unigram(list(zip(ids, scores, strict=True)), ids[UNK], byte_fallback=True)
    if options.kind == "wordpiece" or options.encoding == "longest-match":
        return models.WordPiece(
            ids,
            unk_token=UNK,
            continuing_subword_prefix=CONTINUATION if options.kind == "wordpiece" else "",
            # A word may come with ▁ or ## before its letters.
            max_input_chars_per_word=options.longest_word + len(CONTINUATION),
        )
    # Without merges, BPE is the char kind.
    return models.BPE(
        ids, list(vocabulary.merges), unk_token=UNK, byte_fallback=options.kind == "sentencepiece"
    )


def _normalizers(options: Options) -> list[normalizers.Normalizer]:
    steps: list[normalizers.Normalizer] = []
    if options.jamo:
        steps.append(normalizers.NFD())
    elif options.kind != "sentencepiece":
        steps.append(normalizers.NFC())
    if options.lowercase:
        steps.append(normalizers.Lowercase())
    if options.kind == "sentencepiece":
        # A ▁ of the text's own is escaped, or it would decode as a space.
        steps += [
            normalizers.Replace(ESCAPE, ESCAPE + "="),
            normalizers.Replace(SPACE, ESCAPE + "_"),
            normalizers.Prepend(SPACE),
            normalizers.Replace(" ", SPACE),
        ]
    if options.kind == "wordpiece" and options.morphemes:
        # The model then finds "##에서" at the start of a word, and decoding joins it to "서울".
        inside_word = Regex(f"(?<={_LETTER}){BOUNDARY}(?={_LETTER})")
        steps.append(normalizers.Replace(inside_word, BOUNDARY + CONTINUATION))
    return steps


def _splitters(vocabulary: Vocabulary, options: Options) -> list[pre_tokenizers.PreTokenizer]:
    steps: list[pre_tokenizers.PreTokenizer] = []
    if options.kind == "wordpiece" and options.morphemes:
        word = f"(?<={BOUNDARY}){CONTINUATION}{_LETTER}+|{_LETTER}+|[{_PUNCTUATION}]"
        return [pre_tokenizers.Split(Regex(MORPHEME_FORMAT + word), "removed", invert=True)]
    if options.kind in ("word", "wordpiece"):
        steps.append(pre_tokenizers.BertPreTokenizer())
    if options.kind == "bpe":
        steps += [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace(SPACE, split=False)]
    if options.morphemes:
        steps.append(pre_tokenizers.Split(Regex(MORPHEME_FORMAT + BOUNDARY), "removed"))
    if options.kind in ("bpe", "sentencepiece"):
        letters = f"{_LETTER_AFTER_SPACE}{{1,{options.longest_word}}}"
        word = f"{SPACE}?(?:{letters}|[{_PUNCTUATION}])|{SPACE}"
        steps.append(pre_tokenizers.Split(Regex(word), "isolated"))
    if options.encoding == "longest-match":
        # The library's longest match gives up a whole word for one unknown character.
        known = "".join(f"\\x{{{ord(token):X}}}" for token in vocabulary.tokens if len(token) == 1)
        steps.append(pre_tokenizers.Split(Regex(f"[^{known}]"), "isolated"))
    return steps


def _decoders(options: Options) -> list[decoders.Decoder]:
    if options.kind in ("word", "wordpiece"):
        return [decoders.WordPiece(CONTINUATION, cleanup=False)]
    if options.kind == "char":
        return [decoders.Fuse()]
    steps = [decoders.Replace(SPACE, " "), decoders.ByteFallback(), decoders.Fuse()]
    steps.append(decoders.Strip(" ", left=1))
    if options.kind == "sentencepiece":
        steps += [decoders.Replace(ESCAPE + "_", SPACE), decoders.Replace(ESCAPE + "=", ESCAPE)]
    return steps
