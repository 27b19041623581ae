"""The training loop. It knows nothing of folders or displays: it yields events."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from textcnn import metrics
from textcnn.config import RunConfig
from textcnn.messages import UserError
from textcnn.model.inference import DenseCorpus, Pooler
from textcnn.model.layers import copy_with
from textcnn.model.model import Model
from textcnn.runs.records import CurvePoint, Epoch
from textcnn.text.corpus import Corpus
from textcnn.training.calibration import calibrate, fit_labels, rare_class_shift
from textcnn.training.epochs import EpochJudge
from textcnn.training.fast.choice import choose_steps
from textcnn.training.objective import Objective, prior_logits
from textcnn.training.steps import learning_rates

_LABELLED_SHARE = 0.2  # of an epoch with a teacher, at least
_POINTS_PER_EPOCH = 8
_TOKENS_PER_POINT = {"cpu": 150_000, "mps": 150_000, "cuda": 2_000_000}


class Examples(NamedTuple):
    corpus: Corpus
    targets: np.ndarray


class Trainer:
    """Trains `model` in place, and remembers the epoch to keep.

    With a teacher, `train.corpus` goes on past `train.targets`, with the texts that `taught` gives
    probabilities for.
    """

    def __init__(
        self,
        model: Model,
        config: RunConfig,
        train: Examples,
        dev: Examples,
        device: torch.device,
        taught: np.ndarray | None = None,
    ) -> None:
        self.model, self.config, self._dev = model, config, dev
        self._best_logits: np.ndarray | None = None
        self.best_epoch = 0

        classes, labelled = len(model.classes), len(train.targets)
        self.by_f1 = model.multi_label or (
            config.balance > 0 and metrics.accuracy_misleads(train.targets, classes)
        )
        few_rows = metrics.effective_rows(dev.targets, self.by_f1) < metrics.ENOUGH_ROWS
        self._judge = EpochJudge(config, few_rows=few_rows)
        self._shares = None
        if few_rows and self.by_f1 and config.least_steps and not model.multi_label:
            self._shares = metrics.class_counts(train.targets, classes) / labelled
        self._targets, self._rows = train.targets, np.arange(len(train.corpus))
        if taught is not None:
            said = taught > 0.5 if model.multi_label else taught.argmax(1)
            self._targets = np.concatenate([train.targets, said])
            repeats = int(_LABELLED_SHARE * len(taught) / labelled)
            self._rows = np.r_[self._rows, np.tile(np.arange(labelled), repeats)]
        self._objective = objective = Objective(train.targets, classes, config, device, taught)
        self._class_weights = objective.weights
        if config.prior_start:
            prior = prior_logits(train.targets, self._class_weights)
            model.network.output.bias.data += torch.from_numpy(prior)
        network = model.network.to(device).train()
        self._best_weights = {name: each.clone() for name, each in network.state_dict().items()}
        self.steps, self.path_reason = choose_steps(model, config, objective, train.corpus.offsets)
        self._taken = 0
        self._dev_logits: Callable[[], np.ndarray] = lambda: Pooler(model).logits(dev.corpus)
        if device.type != "cpu" and model.is_textbook:
            self._dev_logits = DenseCorpus(model, dev.corpus).logits

        self._ids = model.lexicon.rows(train.corpus.words).astype(np.int32)[train.corpus.ids]
        # Reading results back stalls a GPU, so there a small epoch reports once.
        least = 1 if device.type == "cuda" else _POINTS_PER_EPOCH
        points = max(least, len(self._ids) / _TOKENS_PER_POINT[device.type])
        self._batch = config.batch_for(len(self._rows))
        self._stretch = math.ceil(len(self._rows) / self._batch / points) * self._batch

    def run(self, should_stop: Callable[[], bool] = lambda: False) -> Iterator[CurvePoint | Epoch]:
        """Train to the last epoch, to the end of patience, or until `should_stop`."""
        config, targets = self.config, self._targets
        torch.manual_seed(config.seed)
        random = np.random.default_rng(config.seed)
        started = time.perf_counter()
        for epoch in range(config.epochs):
            order = random.permutation(self._rows)
            if config.word_dropout:
                kept = random.random(len(self._ids), np.float32) >= config.word_dropout
                self.steps.read(self._ids * kept)
            elif epoch == 0:
                self.steps.read(self._ids)

            totals, seen, stopping = np.zeros(2), 0, False
            while seen < len(order) and not stopping:
                rows = order[seen : seen + self._stretch]
                self._objective.advance(self._taken)
                logits = self.steps.learn(rows, self._batch)
                self._taken += math.ceil(len(rows) / self._batch)
                loss = self._finite_loss(logits, targets[rows])
                decisions = metrics.decide(logits, self.model.thresholds)
                accuracy = float(metrics.correct(decisions, targets[rows]).mean())
                totals += len(rows) * np.array([loss, accuracy])
                seen += len(rows)
                step = self._taken
                rate = float(learning_rates(config, np.array(step - 1)))
                position = epoch + seen / len(order)
                yield CurvePoint(
                    position, step, time.perf_counter() - started, loss, accuracy, rate
                )
                stopping = should_stop()

            dev_loss, dev, best = self._validate(epoch + 1)
            train_loss, train_accuracy = (totals / seen).tolist()
            yield Epoch(
                position, step, time.perf_counter() - started, train_loss, train_accuracy,
                dev_loss, dev.accuracy, dev.macro_f1, best,
            )  # fmt: skip
            if stopping or self._judge.out_of_patience:
                return

    def best_model(self) -> Model | None:
        """The best epoch so far, on the CPU, centred and calibrated on the dev texts."""
        if self._best_logits is None:
            return None
        # This takes no memory on the device, which may just have run out of it.
        kept = {name: values.to("cpu", copy=True) for name, values in self._best_weights.items()}
        network = copy_with(self.model.network, kept).eval().requires_grad_(False)
        best = replace(self.model, network=network)
        return calibrate(
            best, self._best_logits, self._dev.targets, self._class_weights, self._shares
        )

    def _validate(self, epoch: int) -> tuple[float, metrics.Scores, bool]:
        targets = self._dev.targets
        with self.steps.settled():
            logits = self._dev_logits()
            loss = self._finite_loss(logits, targets)
            thresholds = None
            if self.model.multi_label:
                shift, scale, calibrated = fit_labels(logits, targets, self._class_weights)
                thresholds = calibrated / scale - shift
            decisions = metrics.decide(logits + rare_class_shift(logits, self._shares), thresholds)
            scores = metrics.score(decisions, targets, logits.shape[1])
            score = scores.macro_f1 if self.by_f1 else scores.accuracy
            best = self._judge.keeps(self._taken, score, loss, metrics.correct(decisions, targets))
            if best:
                for name, values in self.model.network.state_dict().items():
                    self._best_weights[name].copy_(values)
                self._best_logits, self.best_epoch = logits, epoch
        return loss, scores, best

    def _finite_loss(self, logits: np.ndarray, targets: np.ndarray) -> float:
        filters = sum(each.data.sum() for each in self.model.network.convolutions.parameters())
        if not (np.isfinite(logits).all() and math.isfinite(filters)):
            raise UserError(
                "The loss stopped being finite by step {step}: the weights grew without bound. "
                "Lower the learning rate from {rate}.",
                step=self._taken,
                rate=self.config.learning_rate,
            )
        return metrics.loss(logits, targets)
