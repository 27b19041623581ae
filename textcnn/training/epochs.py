"""Which epoch to keep, and when to stop."""

import math

import numpy as np

from textcnn.config import RunConfig
from textcnn.training.focus import SETTLING_STEPS


class EpochJudge:
    """Few dev texts can only veto: then the latest epoch is kept unless it is clearly worse."""

    def __init__(self, config: RunConfig, *, few_rows: bool) -> None:
        self._config, self._veto_only = config, few_rows and config.least_steps > 0
        self._rank, self._lowest_loss = (-math.inf, -math.inf), math.inf
        self._right = np.zeros(0, bool)  # per dev text, in the epoch of that rank
        self._stale_epochs = self._steps = 0

    def keeps(self, steps: int, score: float, loss: float, right: np.ndarray) -> bool:
        """Whether the epoch that ended after `steps` takes the place of the one kept so far."""
        self._steps = steps
        if self._config.focus and steps < SETTLING_STEPS:
            return True  # it may score better than later ones, but is not legible yet
        # On a small dev split the score moves in jumps, so a clearly lower loss counts too.
        improving = score > self._rank[0] or loss < 0.995 * self._lowest_loss
        self._stale_epochs = 0 if improving else self._stale_epochs + 1
        self._lowest_loss = min(self._lowest_loss, loss)
        if (score, -loss) > self._rank:
            self._rank, self._right = (score, -loss), right
            return True
        lost, won = int((self._right & ~right).sum()), int((right & ~self._right).sum())
        return self._veto_only and lost - won <= 2 * math.sqrt(lost + won)

    @property
    def out_of_patience(self) -> bool:
        config = self._config
        return 0 < config.patience <= self._stale_epochs and self._steps >= config.least_steps
