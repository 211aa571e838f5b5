"""Word2Vec: train, read, write, query, score and plot word vectors."""

from dokhae.vectors.evaluation import VectorScore, evaluate_vectors
from dokhae.vectors.plot import plot_vectors
from dokhae.vectors.train import train_vectors
from dokhae.vectors.word_vectors import Neighbor, WordVectors

__all__ = [
    "Neighbor",
    "VectorScore",
    "WordVectors",
    "evaluate_vectors",
    "plot_vectors",
    "train_vectors",
]
