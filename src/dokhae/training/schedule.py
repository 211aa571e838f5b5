"""How long and how fast to train. Importing this needs no PyTorch."""

from dataclasses import dataclass

from dokhae.errors import require_positive


@dataclass(frozen=True)
class Schedule:
    """AdamW, with the rate rising linearly for `warmup` of the steps and then falling to 0."""

    epochs: int
    learning_rate: float
    seed: int = 0
    warmup: float = 0.08
    weight_decay: float = 0.01
    clip: float = 1.0
    checkpoint_seconds: float = 300.0
    validate_steps: int | None = None  # for epochs too long to wait for

    def __post_init__(self) -> None:
        require_positive(epochs=self.epochs, learning_rate=self.learning_rate, clip=self.clip)

    def rate(self, step: int, steps: int) -> float:
        """The learning rate at `step`, counted from 0, of `steps`."""
        rising = int(self.warmup * steps) + 1
        return self.learning_rate * min((step + 1) / rising, (steps - step) / (steps - rising + 1))
