"""Random starting vectors under which words that are spelt alike start alike.

Each run of a few letters has a random vector, and a word adds up those of its runs, as in fastText
(Bojanowski et al. 2017). That is only the start: each word then trains by itself.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

PIECES = 4093  # random vectors, which the runs of letters share
_RUNS = (3, 4, 5)  # in bytes, so a Chinese character is one too
_COMMON_WORDS = 2000


def spelt_vectors(words: Sequence[str], own: Tensor, pieces: Tensor) -> Tensor:
    """From [word, dim] and [PIECES, dim] at random. The words are the commonest first."""
    spellings = [f"<{word}>".encode() for word in words]
    letters = np.frombuffer(b"".join(spellings), np.uint8).astype(np.int64)
    owners = np.repeat(np.arange(len(words)), list(map(len, spellings)))
    sums = own.clone()
    for size in _RUNS:
        starts = np.flatnonzero(owners[: 1 - size] == owners[size - 1 :])
        runs = sum(letters[starts + at] << 8 * at for at in range(size))
        firsts = owners[starts].searchsorted(np.arange(len(words)))
        sums += F.embedding_bag(
            torch.tensor(runs % PIECES), pieces, torch.tensor(firsts), mode="sum"
        )
    # A rare word gets few steps, so a long start would stay with it as noise.
    lengths = own.norm(dim=1) * 2 / (1 + torch.arange(len(words)) / _COMMON_WORDS).sqrt()
    return F.normalize(sums, out=sums).mul_(lengths[:, None])
