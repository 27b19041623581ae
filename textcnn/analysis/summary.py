"""What the command line and Python say about a run's training."""

from textcnn.messages import Message
from textcnn.runs.records import State
from textcnn.runs.run import Run


def unfinished(run: Run) -> Message | None:
    if run.status.state is State.FINISHED:
        return None
    return Message(
        'The training of "{run}" has not run to its end, so this is only the best model so far.',
        run=run.info.name,
    )
