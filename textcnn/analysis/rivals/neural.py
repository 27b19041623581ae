"""How the rivals that are networks learn: from the run's word vectors, with Adam and patience."""

import math
from collections.abc import Callable
from copy import deepcopy

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from textcnn.analysis.rivals.task import Fitted, Task
from textcnn.config import CORPUS_VECTORS
from textcnn.messages import UserError
from textcnn.text.vocabulary import commonest_words
from textcnn.vectors import catalogue, uploads
from textcnn.vectors.sources import load_vectors

UNKNOWN = 0  # the row of zeros
EPOCHS, PATIENCE, FEWEST_STEPS = 25, 3, 400
_TEXTS_PER_BATCH = 64


def learn(task: Task, build: Callable[[Tensor, int], nn.Module], *, learning_rate: float) -> Fitted:
    """`build(vectors, classes)` has a sparse `embedding`, and gives logits for a list of texts."""
    torch.manual_seed(0)
    vectors, row_of_word, trained_words = _word_vectors(task)
    network = build(vectors, task.classes)
    ids, offsets = torch.from_numpy(row_of_word[task.corpus.ids]), task.corpus.offsets

    def logits(rows: np.ndarray) -> Tensor:
        texts = (ids[offsets[row] : offsets[row + 1]] for row in rows)
        return network([text if len(text) else torch.tensor([UNKNOWN]) for text in texts])

    @torch.no_grad()
    def scores(rows: np.ndarray) -> np.ndarray:
        network.eval()
        return torch.cat(list(map(logits, _batches(rows, _TEXTS_PER_BATCH)))).numpy()

    layers = [each for name, each in network.named_parameters() if name != "embedding.weight"]
    optimizers = (
        torch.optim.Adam(layers, learning_rate),
        torch.optim.SparseAdam([network.get_parameter("embedding.weight")], learning_rate),
    )
    loss_of = F.binary_cross_entropy_with_logits if task.dataset.multi_label else F.cross_entropy
    targets = torch.tensor(task.dataset.targets)
    targets = targets.float() if task.dataset.multi_label else targets

    chance, size = np.random.default_rng(0), min(max(len(task.train) // 40, 4), _TEXTS_PER_BATCH)
    best, best_epoch, kept = -math.inf, 0, network.state_dict()
    for epoch in range(EPOCHS):
        network.train()
        batches = _batches(chance.permutation(task.train), size)
        for step, rows in enumerate(batches):
            network.zero_grad()
            loss_of(logits(rows), targets[rows]).backward()
            for optimizer in optimizers:
                optimizer.step()
            task.progress((epoch + step / len(batches)) / min(epoch + PATIENCE + 1, EPOCHS))
        if (merit := task.merit(scores(task.dev))) >= best:
            kept = deepcopy(network.state_dict())
            best, best_epoch = merit, epoch if merit > best else best_epoch
        if epoch - best_epoch >= PATIENCE and (epoch + 1) * len(batches) >= FEWEST_STEPS:
            break
    network.load_state_dict(kept)
    return task.fitted(scores, vectors[:trained_words].nbytes + sum(w.nbytes for w in layers))


def _batches(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.array_split(rows, math.ceil(len(rows) / size))


def _word_vectors(task: Task) -> tuple[Tensor, np.ndarray, int]:
    """The table, the row of each of the corpus's words, and how many rows are for training words.

    As in a run, a word that training never met keeps its given vector, or else is unknown.
    """
    config, training = task.config, task.corpus.take(task.train)
    words = commonest_words(training, config.vocabulary)
    vectors, trained = 0.1 * torch.randn(len(words), config.dim), len(words)
    if name := config.vectors:
        if not (name == CORPUS_VECTORS or uploads.path_of(name).exists() or _is_listed(name)):
            raise UserError("The run's word vectors, {name}, are not here.", name=name)
        others = sorted(set(task.corpus.words).difference(words))
        given = load_vectors(config, words + others, training)
        vectors, found = torch.from_numpy(given.vectors), given.found
        vectors[~found] = 0.1 * torch.randn(int((~found).sum()), vectors.shape[1])
        found[:trained] = True
        words, vectors = np.array(words + others, object)[found].tolist(), vectors[found]
    rows = {word: row for row, word in enumerate(words, UNKNOWN + 1)}
    row_of_word = np.array([rows.get(word, UNKNOWN) for word in task.corpus.words], np.int32)
    return F.pad(vectors, (0, 0, 1, 0)), row_of_word, trained


def _is_listed(name: str) -> bool:
    return not uploads.is_upload(name) and catalogue.is_present(name)
