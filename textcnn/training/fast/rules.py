"""The optimizers' arithmetic, written once: numba runs it on numbers and torch on tensors."""

from typing import Any

import numpy as np

SGD, ADADELTA, ADAM = range(3)
KINDS = {"sgd": SGD, "adadelta": ADADELTA, "adam": ADAM}

RHO, BETA1, BETA2 = 0.95, 0.9, 0.999
ADADELTA_EPS, ADAM_EPS = 1e-6, 1e-8

# A Python float would make numba compute in double precision.
_RHO, _NOT_RHO = np.float32(RHO), np.float32(1 - RHO)
_NOT_BETA1, _NOT_BETA2 = np.float32(1 - BETA1), np.float32(1 - BETA2)
_ROOT = np.float32(0.5)


def direction(
    kind: int, gradient: Any, first: Any, second: Any, eps: Any, keep: Any
) -> tuple[Any, Any, Any]:
    """What to subtract per unit of learning rate, and the two running averages afterwards.

    `keep` is what idle steps have left of Adadelta's averages: a power of rho.
    """
    if kind == ADADELTA:  # Zeiler 2012: `first` averages squared steps, `second` squared gradients
        first = first * keep
        second = second * (keep * _RHO) + gradient * gradient * _NOT_RHO
        step = ((first + eps) / (second + eps)) ** _ROOT * gradient
        return step, first * _RHO + step * step * _NOT_RHO, second
    if kind == ADAM:  # Kingma and Ba 2015; the bias corrections are in the rate and in `eps`
        first = first + (gradient - first) * _NOT_BETA1
        second = second + (gradient * gradient - second) * _NOT_BETA2
        return first / (second**_ROOT + eps), first, second
    return gradient, first, second
