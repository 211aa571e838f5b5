"""How a sequence-to-sequence model is asked: the text around a question, a passage and an answer.

A template is stored in the model's folder, so that reading lays text out as training did.
"""

from dataclasses import asdict, dataclass, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, get_type_hints

from dokhae.errors import InputError
from dokhae.storage import MANIFEST, read_manifest, write_manifest

if TYPE_CHECKING:
    from dokhae.reading.checkpoint import Checkpoint
    from dokhae.tokenization.tokenizer import Tokenizer

KIND = "generator"
FORMAT = 1
T5_FAMILY = ("t5", "mt5")
FAMILIES = ("bart", *T5_FAMILY)
WINDOW = 512
OVERLAP = 128


@dataclass(frozen=True)
class Template:
    """In `prompt`, `target` and `choice_prompt`, a token such as `</s>` stands for itself."""

    prompt: str
    target: str = "{answer}</s>"
    no_answer: str = ""  # what the model writes when the passage has none
    choice_prompt: str | None = None  # lists {choices}; without it a choice is scored as an answer
    positions: int | None = None  # the longest input that the model accepts; T5 has no limit
    window: int = WINDOW
    overlap: int = OVERLAP
    threshold: float = 0.0  # a best margin at or below it is "no answer"

    def __post_init__(self) -> None:
        for name, text, slots in (
            ("prompt", self.prompt, ["{question}", "{passage}"]),
            ("target", self.target, ["{answer}"]),
            ("choice_prompt", self.choice_prompt, ["{question}", "{passage}", "{choices}"]),
        ):
            if text is not None and any(text.count(slot) != 1 for slot in slots):
                raise InputError(f"{name} is {text!r}; give it {' and '.join(slots)}, once each")

    def resized(self, window: int | None, overlap: int | None) -> "Template":
        """This template with another window or overlap. None keeps the model's own."""
        window = self.window if window is None else window
        if self.positions and window > self.positions:
            raise InputError(
                f"window is {window}; this model reads at most {self.positions} tokens"
            )
        overlap = min(self.overlap, window // 4) if overlap is None else overlap
        return replace(self, window=window, overlap=overlap)

    def save(self, folder: Path) -> None:
        write_manifest(folder, KIND, FORMAT, template=asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Template":
        fields = read_manifest(folder, KIND, FORMAT).get("template")
        if fields is None:
            raise InputError(f"{folder}: its training has not finished; run train with --resume")
        try:
            for name, kind in get_type_hints(cls).items():
                if name in fields and not isinstance(fields[name], Real if kind is float else kind):
                    raise TypeError
            return cls(**fields)
        except InputError as error:
            raise InputError(f"{folder / MANIFEST}: {error}") from None
        except TypeError:
            raise InputError(f"{folder / MANIFEST}: is damaged; restore it from a copy") from None


_T5 = Template("question: {question} context: {passage}</s>")
_FLAN = Template(
    '{passage} {question} (If the question is unanswerable, say "unanswerable")</s>',
    choice_prompt="{passage} Question: {question} Options: {choices} Answer:</s>",
    no_answer="unanswerable",
)
_KOBART = Template("<s>{question}</s>{passage}</s>")


def template_of(checkpoint: "Checkpoint") -> Template:
    """The template stored with a checkpoint, or else the usual one of its family."""
    config = checkpoint.config
    if config["model_type"] not in FAMILIES:
        reason = "is not supported" if config.get("is_encoder_decoder") else "has no decoder"
        raise InputError(
            f"{checkpoint.name}: a {config['model_type']} model {reason} to write answers with; "
            "give a BART or T5 model, such as facebook/bart-base"
        )
    if checkpoint.kind == KIND:
        return Template.load(checkpoint.folder)
    if config["model_type"] in T5_FAMILY:
        # Flan-T5 alone has both version 1.1's activation and the first T5's list of tasks.
        gated = config.get("feed_forward_proj") == "gated-gelu"
        return _FLAN if gated and config.get("task_specific_params") else _T5
    from dokhae.reading.generative.prompts import open_tokenizer

    layout = _layout(open_tokenizer(checkpoint.tokenizer_json()))
    positions = config.get("max_position_embeddings", 1024)
    return replace(layout, positions=positions).resized(min(WINDOW, positions), None)


def _layout(tokenizer: "Tokenizer") -> Template:
    """A tokenizer's own special tokens. KoBART's adds none, though the model needs them."""

    def around(*slots: str) -> str:
        encoded = tokenizer.encode("a", "b" if slots[1:] else None)
        parts = zip(encoded.tokens, encoded.sequence_ids, strict=True)
        text = "".join(token if n is None else slots[n] for token, n in parts)
        for slot in slots:  # a letter may be several tokens
            text = text.replace(slot, "", text.count(slot) - 1)
        return text

    target = around("{answer}")
    if target.endswith("{answer}"):
        return _KOBART
    return Template(around("{question}", "{passage}"), target)
