"""Training as it happens: lines in a terminal, and in a notebook the curves."""

import sys
import time
from collections.abc import Sequence

from textcnn.analysis import summary
from textcnn.display import note
from textcnn.messages import Message
from textcnn.runs.records import CurvePoint, Epoch
from textcnn.runs.run import Run
from textcnn.training.job import Encoded

_SECONDS_BETWEEN_DRAWINGS = 0.4


def watching(remarks: Sequence[Message]) -> "Lines | Curves":
    """Shows `remarks`, on the data and the settings, at once."""
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return Curves(remarks) if in_notebook else Lines(remarks)


class Lines:
    def __init__(self, remarks: Sequence[Message]) -> None:
        for remark in remarks:
            note(remark)

    def hear(self, event: Encoded | CurvePoint | Epoch) -> None:
        if isinstance(event, Encoded):
            note(_reading(event))
        elif isinstance(event, Epoch):
            note(summary.epoch_line(event))

    def finish(self, run: Run) -> None:
        test = run.status.test
        scores = (
            [f"test accuracy {test.accuracy:.1%}  macro-F1 {test.macro_f1:.3f}"] if test else []
        )
        for line in (*summary.facts(run), *scores, *summary.cautions(run)):
            note(line)


class Curves:
    """One output, drawn again in place, so that a saved notebook keeps only the last picture."""

    def __init__(self, remarks: Sequence[Message]) -> None:
        from IPython.display import display

        from textcnn.notebook.views import Training

        self._remarks = remarks
        self._training, self._drawn = Training(remarks), time.monotonic()
        self._output = display(self._training, display_id=True)

    def hear(self, event: Encoded | CurvePoint | Epoch) -> None:
        if isinstance(event, Encoded):
            self._training.remarks = [*self._remarks, _reading(event)]
        else:
            self._training.remarks = self._remarks
            self._training.events.append(event)
        if time.monotonic() > self._drawn + _SECONDS_BETWEEN_DRAWINGS:
            self._output.update(self._training)
            self._drawn = time.monotonic()

    def finish(self, run: Run) -> None:
        self._training.run = run
        self._output.update(self._training)


def _reading(event: Encoded) -> Message:
    return Message("The teacher has read {done:,} of {total:,} texts.", **event._asdict())
