"""What must be known about a model, besides its weights and tokenizer, to read with it."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from dokhae.errors import InputError
from dokhae.reading.confidence import Curve
from dokhae.storage import MANIFEST, read_manifest, write_manifest

Head = Literal["char", "token"]

KIND = "reader"
FORMAT = 2  # 2 added the fields after `skim`; a folder of format 1 takes their defaults
BUILT_IN = Path(__file__).parents[1] / "models" / "reader"
NETWORK = "model.onnx"
TOKENIZER = "tokenizer.json"
WINDOW = 384
OVERLAP = 128


@dataclass(frozen=True)
class Settings:
    head: Head
    segments: bool  # whether the model has embeddings for a second segment
    positions: int = 512  # the longest input that the model accepts
    window: int = WINDOW
    overlap: int = OVERLAP
    curve: Curve = Curve()  # noqa: RUF009 (frozen)
    skim: bool = False
    sure: float = 5.0  # the margin from which a skimmed answer stands
    threshold: float = 0.0  # a best margin at or below it is "no answer"
    brevity: float = 0.0  # the weight of `spans.decode`'s length prior, for a Korean question
    leniency: float = 0.0  # the margin that plain Korean gains for each doubling of its size
    task: Literal["extractive", "choice"] = "extractive"

    def resized(self, window: int | None, overlap: int | None) -> "Settings":
        """These settings with another window or overlap. None keeps the model's own."""
        if window is None:
            window = self.window
        if window > self.positions:
            raise InputError(
                f"window is {window}; this model reads at most {self.positions} tokens"
            )
        if overlap is None:
            overlap = min(self.overlap, window // 3)
        return replace(self, window=window, overlap=overlap)

    def unfitted(self) -> "Settings":
        """Without what was fitted to one model's margins and answers, for training it further."""
        kept = ("head", "segments", "positions", "window", "overlap", "curve", "task")
        return Settings(**{name: getattr(self, name) for name in kept})

    def save(self, folder: Path) -> None:
        write_manifest(folder, KIND, FORMAT, settings=asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Settings":
        fields = read_manifest(folder, KIND, FORMAT).get("settings")
        if fields is None:
            raise InputError(f"{folder}: its training has not finished; run train with --resume")
        try:
            return cls(**{**fields, "curve": Curve(**fields["curve"])})
        except (TypeError, KeyError):
            raise InputError(f"{folder / MANIFEST}: is damaged; restore it from a copy") from None
