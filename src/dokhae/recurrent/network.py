"""Embedding, a stack of recurrent cells, and a softmax over the next token."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from dokhae.errors import InputError, require_positive

Cell = Literal["rnn", "lstm", "gru"]
_CELLS = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}
MAX_SIZE, MAX_LAYERS = 4096, 16


@dataclass(frozen=True)
class Shape:
    cell: Cell
    embedding_size: int
    hidden_size: int
    layers: int = 1
    dropout: float = 0.0

    def __post_init__(self) -> None:
        if self.cell not in _CELLS:
            raise InputError(f"cell is {self.cell}; give rnn, lstm or gru")
        require_positive(
            embedding_size=self.embedding_size, hidden_size=self.hidden_size, layers=self.layers
        )
        if max(self.embedding_size, self.hidden_size) > MAX_SIZE or self.layers > MAX_LAYERS:
            raise InputError(
                f"the model is too large; give up to {MAX_SIZE} units, {MAX_LAYERS} layers"
            )
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout is {self.dropout}; give 0 <= dropout < 1")


class Recurrence(nn.Module):
    """Any of the three cells, with its state as one tensor of (parts, layers, batch, hidden).

    The parts are h and c for an LSTM, and h alone otherwise.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        between = shape.dropout if shape.layers > 1 else 0
        self.cells: nn.RNNBase = _CELLS[shape.cell](
            shape.embedding_size, shape.hidden_size, shape.layers, dropout=between
        )

    def zero_state(self, batch: int) -> Tensor:
        parts = 2 if self.shape.cell == "lstm" else 1
        size = (parts, self.shape.layers, batch, self.shape.hidden_size)
        return next(self.parameters()).new_zeros(size)

    def hidden_weights(self, layer: int) -> Tensor:
        """W_hh of a layer, as (gates, hidden, hidden)."""
        size = self.shape.hidden_size
        return self.cells.get_parameter(f"weight_hh_l{layer}").detach().view(-1, size, size)

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """From inputs of (steps, batch, embedding) to outputs of (steps, batch, hidden)."""
        if self.shape.cell == "lstm":
            outputs, parts = self.cells(inputs, (state[0], state[1]))
            return outputs, torch.stack(parts)
        outputs, hidden = self.cells(inputs, state[0])
        return outputs, hidden[None]


class Network(nn.Module):
    def __init__(self, shape: Shape, vocab_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocab_size, shape.embedding_size)
        self.dropout = nn.Dropout(shape.dropout)
        self.recurrence = Recurrence(shape)
        self.output = nn.Linear(shape.hidden_size, vocab_size)

    def forward(self, ids: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """From ids of (steps, batch) to logits of (steps, batch, vocabulary) and the new state."""
        outputs, state = self.recurrence(self.dropout(self.embedding(ids)), state)
        return self.output(self.dropout(outputs)), state

    def loss(self, ids: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of -log P(ids[t + 1] | ids[: t + 1], state), and the state to carry on."""
        logits, state = self(ids[:-1], state)
        return nn.functional.cross_entropy(logits.flatten(0, 1), ids[1:].flatten()), state
