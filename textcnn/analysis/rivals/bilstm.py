"""An LSTM in each direction, with the maximum over its states (Conneau et al. 2017)."""

from torch import Tensor, nn
from torch.nn.utils import rnn

from textcnn.analysis.rivals.neural import UNKNOWN, learn
from textcnn.analysis.rivals.task import Fitted, Task

UNITS = 64  # in each direction
MOST_TOKENS = 400  # of a text; it does not read the rest


class BiLSTM(nn.Module):
    def __init__(self, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(
            vectors, freeze=False, sparse=True, padding_idx=UNKNOWN
        )
        self.lstm = nn.LSTM(vectors.shape[1], UNITS, bidirectional=True)
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(2 * UNITS, classes)

    def forward(self, texts: list[Tensor]) -> Tensor:
        ids = rnn.pack_sequence([text[:MOST_TOKENS] for text in texts], enforce_sorted=False)
        states, _ = self.lstm(ids._replace(data=self.dropout(self.embedding(ids.data))))
        padded, _ = rnn.pad_packed_sequence(states, padding_value=-1)  # no state is below -1
        return self.output(self.dropout(padded.max(dim=0).values))  # over [token, text, state]


def fit(task: Task) -> Fitted:
    return learn(task, BiLSTM, learning_rate=0.003)
