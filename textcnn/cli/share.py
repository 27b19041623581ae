"""`textcnn share`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from textcnn import paths
from textcnn.cli import options as o
from textcnn.cli.output import print_json, print_table
from textcnn.data.options import ReadOptions
from textcnn.messages import UserError

What = Annotated[
    list[Path] | None,
    Argument(
        metavar="[RUN | FILE...]",
        help="A run's folder, id or name; or labelled files, or a catalogue or sample name.",
    ),
]
Remove = Annotated[list[str] | None, Option(metavar="ID", help="Stop sharing this; repeatable.")]


@o.reads_files
def share(
    what: What = None, remove: Remove = None, dev: o.Dev = None, test: o.Test = None,
    as_json: o.Json = False, *, options: ReadOptions,
) -> None:  # fmt: skip
    """Share a run or labelled texts with the class, read-only, and list what is shared."""
    from textcnn.workspace.classroom import sharing

    home = paths.home()
    for wanted in remove or []:
        sharing.unshare(home, wanted)
    if what and len(what) == 1 and (run := sharing.find_run(home, str(what[0]))):
        sharing.share_run(home, run)
    elif what:
        sharing.share_dataset(home, o.open_training_data(what, dev, test, options))

    header_row, rows = ["kind", "id", "name"], _listed(home)
    if as_json:
        print_json([dict(zip(header_row, row, strict=True)) for row in rows])
    elif rows:
        print_table(header_row, rows)
    else:
        print("Nothing is shared.")


def _listed(home: Path) -> list[tuple[str, str, str]]:
    from textcnn.data.dataset import stored_summary
    from textcnn.workspace.classroom.sharing import shared_workspace

    shared, rows = shared_workspace(home), []
    for run in shared.runs():
        try:
            rows.append(("run", run.id, run.info.name))
        except UserError as error:
            rows.append(("run", run.id, str(error)))
    for each in shared.dataset_ids():
        rows.append(("data set", each, stored_summary(shared.dataset_folder(each))[0]))
    return rows
