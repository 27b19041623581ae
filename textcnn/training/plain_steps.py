"""Training steps in plain PyTorch. To train with your changes to this file, set `fast` off."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from textcnn.config import RunConfig
from textcnn.model.layers import Layers
from textcnn.model.model import Model
from textcnn.model.network import PADDING
from textcnn.training.objective import Objective
from textcnn.training.plain_optimizer import PlainOptimizer
from textcnn.training.steps import Gradients


class PlainSteps:
    def __init__(
        self, model: Model, config: RunConfig, objective: Objective, offsets: np.ndarray
    ) -> None:
        self.model, self.objective, self.offsets = model, objective, offsets
        self.optimizer = PlainOptimizer(model.network, config)

    def step(self, ids: Tensor, lengths: Tensor, rows: Tensor) -> Tensor:
        """Learn from one batch: word ids [text, token] of the training texts at `rows`."""
        network = self.model.network

        def differentiate(push: Tensor | None) -> tuple[Tensor, list[Tensor]]:
            network.zero_grad()
            with watching(network.output) as features:
                logits = network(ids, lengths, None if push is None else push[ids])  # 1. predict
            # 2. Measure how wrong that was. Only the setting `focus` looks at the features.
            loss = self.objective.loss(logits, rows, features[0], network.output.weight)
            loss.backward()  # 3. find out how each weight would change the loss
            # In reverse, the word vectors come last.
            weights = reversed(list(network.parameters()))
            return logits.detach(), [each.grad for each in weights if each.grad is not None]

        # Once, or with `adversarial` a second time on word vectors that were pushed a little.
        logits, _ = self.objective.gradients(differentiate, self.model.summed_vectors())
        self.optimizer.step(ids)  # 4. move each weight a little against its gradient
        return logits

    def read(self, ids: np.ndarray) -> None:
        self.ids = torch.from_numpy(ids).long()

    def learn(self, rows: np.ndarray, batch_size: int) -> np.ndarray:
        device, logits = self.model.vectors.device, []
        for batch in torch.from_numpy(rows).split(batch_size):
            texts = [self.ids[self.offsets[row] : self.offsets[row + 1]] for row in batch.tolist()]
            ids = pad_sequence(texts, batch_first=True, padding_value=PADDING)
            lengths = torch.tensor([len(text) for text in texts])
            logits.append(self.step(ids.to(device), lengths.to(device), batch.to(device)))
        return torch.cat(logits).cpu().numpy()

    def settled(self) -> AbstractContextManager[None]:
        return self.optimizer.settled()

    def gradients(self) -> Gradients:
        weights = self.model.network.named_parameters()
        found = {name: each.grad.to_dense() for name, each in weights if each.grad is not None}
        vectors = found.get("embedding.weight", torch.empty(0))
        return Gradients(Layers.gather(found), torch.arange(len(vectors)), vectors)


@contextmanager
def watching(layer: nn.Module) -> Iterator[list[Tensor]]:
    """A list of what the layer is given meanwhile."""
    given: list[Tensor] = []
    with layer.register_forward_pre_hook(lambda _, inputs: given.extend(inputs)):
        yield given
