"""`textcnn data`"""

from textcnn.cli import options as o
from textcnn.cli.output import print_json, print_table, printable
from textcnn.data.options import ReadOptions

_HEAD_ROWS, _SKIPPED_SHOWN = 10, 20


@o.reads_files
def data(
    files: o.Files, dev: o.Dev = None, test: o.Test = None, as_json: o.Json = False,
    *, options: ReadOptions,
) -> None:  # fmt: skip
    """Show how labelled files are read: what was decided, warnings, classes and the first texts."""
    from textcnn.data.checks import check
    from textcnn.data.dataset import Split
    from textcnn.data.report import decisions, report

    dataset = o.open_dataset(files, dev, test, options)
    counts = dict(zip(dataset.classes, dataset.class_counts().tolist(), strict=True))
    head = [
        (dataset.labels(row), dataset.texts[row]) for row in range(min(_HEAD_ROWS, len(dataset)))
    ]
    if as_json:
        print_json(
            {
                "rows": len(dataset),
                "labels": counts,
                "multi_label": dataset.multi_label,
                "splits": {split.name.lower(): len(dataset.rows(split)) for split in Split},
                "unlabelled": len(dataset.unlabelled),
                "text_columns": dataset.text_columns,
                "label_columns": dataset.label_columns,
                "decisions": list(map(str, decisions(dataset))),
                "warnings": [str(finding.message) for finding in check(dataset)],
                "skipped": [row._asdict() | {"reason": str(row.reason)} for row in dataset.skipped],
                "head": [{"text": text, "labels": labels} for labels, text in head],
            }
        )
        return
    for line in report(dataset):
        print(printable(line))
    print()
    print_table(["class", "rows"], counts.items())
    print()
    print_table(["label", "text"], [(", ".join(labels), text[:100]) for labels, text in head])
    if dataset.skipped:
        print(f"\n{len(dataset.skipped):,} rows skipped")
        print_table(["file", "line", "reason"], dataset.skipped[:_SKIPPED_SHOWN])
