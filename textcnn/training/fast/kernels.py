"""The optimizers' rules as one compiled pass over memory."""

import numpy as np
from numba import njit, prange

from textcnn.model.fast.kernels import PRANGE_ONLY, compiled
from textcnn.training.fast import rules

_direction = njit(inline="always")(rules.direction)
# Averages that fade into denormal numbers make Intel processors many times slower.
_NEGLIGIBLE, _ZERO = np.float32(1e-30), np.float32(0)


@compiled(parallel=PRANGE_ONLY, error_model="numpy", fastmath={"contract", "afn", "nsz", "ninf"})
def update_rows(
    kind: int,
    values: np.ndarray,  # [row, column]
    state: np.ndarray,  # [row, 2, column]
    rows: np.ndarray,  # [touched]
    gradient: np.ndarray,  # [touched, column]
    keep: np.ndarray,  # [touched]
    first_trained: int,
    rate: np.float32,
    eps: np.float32,
) -> None:
    for touched in prange(len(rows)):
        row = rows[touched]
        if row < first_trained:
            continue
        value, slope, firsts, seconds = values[row], gradient[touched], state[row, 0], state[row, 1]
        kept = keep[touched]
        for at in range(len(value)):
            step, first, second = _direction(kind, slope[at], firsts[at], seconds[at], eps, kept)
            value[at] -= rate * step
            firsts[at] = _ZERO if abs(first) < _NEGLIGIBLE else first
            seconds[at] = _ZERO if second < _NEGLIGIBLE else second
