"""`textcnn evaluate`"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from textcnn.cli import options as o
from textcnn.cli.output import note, plain_words, print_json, print_table
from textcnn.data.options import ReadOptions, quoted
from textcnn.messages import UserError

if TYPE_CHECKING:
    from textcnn.analysis.evaluation import Evaluation
    from textcnn.runs.run import Run

_MEASURES = ("accuracy", "macro_f1")


@o.reads_files
def evaluate(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Runs' folders or zips.")],
    file: Annotated[Path, Option(help="Labelled texts that none of them has seen.")],
    as_json: o.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Score runs on one labelled file. One that cannot be opened does not stop the others."""
    from textcnn.data.report import decisions
    from textcnn.workspace.marking import mark, read_exam, vetted

    blank = {"rows": 0, **dict.fromkeys(_MEASURES), "note": None, "error": None}
    results: list[dict[str, Any]] = [{"run": str(path)} | blank for path in runs]
    with TemporaryDirectory() as scratch:
        copies = {}
        for at, path in enumerate(runs):
            try:
                copies[at] = vetted(path, Path(scratch, str(at)))
            except (UserError, OSError) as error:
                results[at]["error"] = plain_words(error)
        exam = read_exam(file, options, list(copies.values()))
        for line in decisions(exam):
            note(line)
        for at, run in copies.items():
            try:
                results[at] |= _result(run, mark(run, exam))
            except UserError as error:
                results[at]["error"] = str(error)

    if as_json:
        print_json(results)
    else:
        header = ["run", "rows", "accuracy (95% interval)", "macro-F1 (95% interval)", "note"]
        print_table(header, map(_row, results))
    if all(result["error"] for result in results):
        raise Exit(1)


def _result(run: "Run", scored: "Evaluation") -> dict[str, Any]:
    from textcnn.analysis.summary import unfinished

    result: dict[str, Any] = {"rows": len(scored)}
    for measure in _MEASURES:
        result[measure], result[f"{measure}_interval"] = scored.estimate(measure)
    notes = [str(caveat)] if (caveat := unfinished(run)) else []
    if unlearnt := scored.classes[len(run.info.classes) :]:
        notes.append(f"Never learnt, so always counted as mistakes: {quoted(unlearnt, 4)}.")
    return result | {"note": " ".join(notes) or None}


def _row(result: dict[str, Any]) -> list[object]:
    if result["error"]:
        return [result["run"], "", "", "", f"Not scored. {result['error']}"]
    scores = (
        "{:.1%} ({:.1%} to {:.1%})".format(result[measure], *result[f"{measure}_interval"])
        for measure in _MEASURES
    )
    return [result["run"], result["rows"], *scores, result["note"] or ""]
