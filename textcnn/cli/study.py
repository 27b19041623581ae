"""`textcnn study`"""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from textcnn import paths
from textcnn.cli import options as o
from textcnn.cli.output import note, print_json, print_table, printable
from textcnn.data.options import ReadOptions
from textcnn.messages import UserError

if TYPE_CHECKING:
    from textcnn.analysis.comparison import Comparison, Result
    from textcnn.data.dataset import Unlabelled
    from textcnn.workspace.studies import Study

_TABLE, _REPORT = "results.csv", "report.html"


def _study(*names: str, **details: Any) -> Any:
    return Option(*names, rich_help_panel="Study", **details)


Vary = Annotated[
    list[str] | None,
    _study(
        metavar="KEY=A,B",
        help="A setting's values; repeat it to cross several. Join widths with +.",
    ),
]
Ready = Annotated[
    str, _study(help="A ready-made study: modes, pooling, switches, word2vec, l2, dropout, decay.")
]
Seeds = Annotated[int | None, _study(help="Seeds per setting; else what fits in three minutes.")]
Folds = Annotated[int | None, _study(help="Score on this many held-out folds, not on dev.")]
Final = Annotated[bool, _study("--final", help="Score on the test split, once settings are fixed.")]
Rivals = Annotated[
    list[str] | None,
    _study("--rival", metavar="NAME", help="Also train: averaged, bilstm or transformer."),
]
KeepWeights = Annotated[bool, _study("--keep-weights", help="Keep each run's model too.")]
Out = Annotated[
    Path | None,
    _study(metavar="DIR", help="Keep the runs here, with results.csv and report.html."),
]


@o.reads_files
def study(
    files: o.Files,
    vary: Vary = None, ready: Ready = "", seeds: Seeds = None, folds: Folds = None,
    final: Final = False, keep_weights: KeepWeights = False, out: Out = None,
    rivals: Rivals = None,
    preset: o.Preset = "default", mode: o.Mode = None, vectors: o.Vectors = None,
    widths: o.Widths = None, filters: o.Filters = None, epochs: o.Epochs = None,
    seed: o.Seed = None, device: o.Device = None, pairs: o.Set = None,
    dev: o.Dev = None, test: o.Test = None, as_json: o.Json = False, *, options: ReadOptions,
) -> None:  # fmt: skip
    """Compare settings over seeds and folds. Running the same command again resumes it."""
    settings = o.settings_of(
        pairs, mode=mode, vectors=vectors, widths=widths, filters=filters, epochs=epochs,
        seed=seed, device=device,
    )  # fmt: skip
    varied: dict[str, str] = {}
    for name, values in map(o.key_and_value, vary or []):
        varied[name] = f"{varied.get(name, '')},{values}"
    if out:
        paths.claim(out, [_TABLE, _REPORT])
    dataset = o.open_training_data(files, dev, test, options)
    if folds and (dev or test):
        note("With --folds, all rows are dealt into folds, those of --dev and --test too.")

    from textcnn.analysis.rivals import require_rival
    from textcnn.workspace.studies import Study
    from textcnn.workspace.studies.timing import timing
    from textcnn.workspace.studies_design import plan_study
    from textcnn.workspace.workspace import Workspace

    plan = plan_study(
        dataset, varied, ready=ready, preset=preset, settings=settings, folds=folds or 0,
        seeds=1 if seeds is None else seeds, keep_weights=keep_weights,
    )  # fmt: skip
    for name in rivals or ():
        require_rival(name, plan.base.language)
    workspace = Workspace(out.resolve(), out.resolve()) if out else Workspace.default()
    dataset_id = workspace.add_dataset(dataset.shareable() if out else dataset)
    if seeds is None:
        # Not corrected by measured times, or the same command could be another study next time.
        plan = plan.repeated(timing(workspace, dataset_id, corrected=False).seeds_in_budget(plan))
    for line in plan.notes:
        note(line)
    started = Study.create(workspace, plan)
    if done := len(started.standing().finished):
        note(f"Resuming: {done} of {plan.runs} runs have finished.")
    else:
        note(f"Runs: {plan.runs}. Seeds per setting: {plan.seeds}.")
    with_baseline = bool(out) or not as_json
    _train(started, dataset.unlabelled if out else None, with_baseline)
    _present(started, rivals or [], with_baseline, final, out, as_json)


def _train(study: "Study", unlabelled: "Unlabelled | None", with_baseline: bool) -> None:
    from textcnn.charts.train.runs import duration
    from textcnn.runs.records import Status
    from textcnn.training import capacity
    from textcnn.workspace.rivals import baselines_meanwhile
    from textcnn.workspace.studies import Slot
    from textcnn.workspace.studies.timing import seconds_left

    at_once, places = study.runs_at_once(), count(len(study.standing().finished) + 1)
    idle_cores = min(capacity.runs_at_once() - at_once, max(study.plan.folds, 1))  # beside a GPU
    estimated = False

    def report(slot: Slot, status: Status) -> None:
        nonlocal estimated
        if with_baseline and status.dev and slot.variant == slot.seed == 0:
            start_baseline(study.run(slot))
        place = f"[{next(places)}/{study.plan.runs}]"
        seed = study.run(slot).info.config.seed
        fold = f", fold {slot.fold + 1}" if study.plan.folds else ""
        outcome = (
            f"dev accuracy {status.dev.accuracy:.1%}, {status.seconds:.1f} s"
            if status.dev
            else status.error
        )
        note(f"{place} {study.plan.variants[slot.variant].name}, seed {seed}{fold}: {outcome}")
        if not estimated and (seconds := seconds_left(study, study.standing(), at_once)):
            note(f"About {duration(seconds)} left, at {at_once} at a time.")
            estimated = True

    try:
        with baselines_meanwhile(idle_cores) as start_baseline:
            study.train(report, unlabelled)
    except KeyboardInterrupt:
        raise UserError("The study was stopped. Run the same command to resume it.") from None


def _present(
    study: "Study", rivals: list[str], with_baseline: bool, final: bool, out: Path | None,
    as_json: bool,
) -> None:  # fmt: skip
    from textcnn.analysis.comparison import compare
    from textcnn.analysis.rivals import BASELINE, RIVALS, outcome_of
    from textcnn.workspace.rivals import train_apart, train_baselines

    standing = study.standing()
    by_variant = study.contenders(standing)
    if not by_variant:
        error = next(iter(standing.failures.values()))
        raise UserError(error.template, **error.values)
    contenders = list(by_variant.values())
    rivalled = contenders[0].runs[0]
    for name in rivals:
        note(f"Training the rival: {RIVALS[name].title}")
        train_apart(study.workspace, name, rivalled)
    shown = [BASELINE, *rivals] if with_baseline else rivals
    if BASELINE in shown:
        train_baselines(rivalled)
    outcomes = {name: [outcome_of(name, run) for run in rivalled] for name in shown}
    comparison = compare(contenders, test=final, rivals=outcomes)
    if out:
        _write_files(study, comparison, out)
    if not as_json:
        _print(comparison)
        return
    results = dict(zip(by_variant, comparison.results, strict=False))
    varied = dict.fromkeys(name for each in study.plan.variants for name in each.settings)
    print_json([
        {
            "settings": {name: getattr(variant.config, name) for name in varied},
            **_scores(results.get(number), comparison),
            "error": str(standing.failures.get(number, "")) or None,
            "config": variant.config.to_json(),
        }
        for number, variant in enumerate(study.plan.variants)
    ] + [
        {"rival": result.rival, **_scores(result, comparison)}
        for result in comparison.results if result.rival in rivals
    ])  # fmt: skip


def _scores(result: "Result | None", comparison: "Comparison") -> dict[str, Any]:
    if result is None:
        return {"accuracy": None, "interval": None}
    accuracy, gap = result.scores["accuracy"], result.difference
    if contender := result.contender:
        own: dict[str, Any] = {
            "runs": len(contender.statuses),
            "seconds": contender.mean("seconds"),
        }
        own |= {"vectors": contender.statuses[0].vectors or None}
    else:
        own = comparison.costs[comparison.results.index(result)]._asdict()
    return {
        "accuracy": accuracy.value,
        "interval": accuracy[1:],
        "macro_f1": result.scores["macro_f1"].value,
        "scored_on": "folds" if comparison.folds else comparison.split,
        "rows": result.texts,
        **own,
        "difference": gap and {
            "in": comparison.measure, "value": gap.value, "interval": gap[1:],
            "verdict": gap.verdict,
        },
    }  # fmt: skip


def _print(comparison: "Comparison") -> None:
    from textcnn.charts.compare import verdict as compare

    def row(result: "Result") -> list[object]:
        scores = [f"{s.value:.1%} ({compare.score_range(s)})" for s in result.scores.values()]
        if (gap := result.difference) is None:
            return [result.name, *scores, "", "reference"]
        size = f"{compare.points(gap.value)} ({compare.difference_range(gap)})"
        return [result.name, *scores, size, gap.verdict]

    measure = "accuracy" if comparison.measure == "accuracy" else "macro-F1"
    header = ["", "accuracy", "macro-F1", f"difference in {measure}", "verdict"]
    print_table(header, map(row, comparison.results))
    if comparison.has_asked_rivals:
        print()
        names = (result.name for result in comparison.results)
        figures = (
            [f"{rows:,.0f}", f"{seconds:.1f}", f"{speed:,.0f}" * bool(speed), f"{size / 1e6:.1f}"]
            for rows, seconds, speed, size in comparison.costs
        )
        header = ["", "training texts", "seconds", "texts a second", "MB"]
        print_table(header, ([name, *own] for name, own in zip(names, figures, strict=False)))
    print(f"\n{printable(compare.conclusion(comparison))}\n{compare.basis(comparison)}")


def _write_files(study: "Study", comparison: "Comparison", out: Path) -> None:
    from textcnn.charts.compare.report import report, results_sheet
    from textcnn.data.export import to_csv

    page = report(comparison, study.plan.title, facts=study.plan.notes)
    paths.write_claimed(out, {_TABLE: to_csv(results_sheet(comparison)), _REPORT: page.encode()})
    note(f"Wrote {_TABLE} and {_REPORT} in {out}")
