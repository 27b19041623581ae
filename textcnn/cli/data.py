"""`textcnn data`"""

from textcnn.cli import options as o
from textcnn.cli.output import print_json, print_table, printable

_HEAD_ROWS, _SKIPPED_SHOWN = 10, 20


def data(
    files: o.Files, dev: o.Dev = None, test: o.Test = None, text: o.Text = None,
    label: o.Label = None, label_separator: o.LabelSeparator = None, encoding: o.Encoding = None,
    sheet: o.Sheet = None, class_names: o.ClassNames = None, header: o.Header = None,
    as_json: o.Json = False,
) -> None:  # fmt: skip
    """Show how labelled files are read: rows, classes, skipped lines and the first texts."""
    options = o.read_options(text, label, label_separator, encoding, sheet, class_names, header)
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
                "text_columns": dataset.text_columns,
                "label_columns": dataset.label_columns,
                "skipped": [row._asdict() | {"reason": str(row.reason)} for row in dataset.skipped],
                "head": [{"text": text, "labels": labels} for labels, text in head],
            }
        )
        return
    kind = "several labels per text" if dataset.multi_label else "one label per text"
    print(f"{len(dataset):,} rows, {len(counts)} classes, {kind}")
    print(
        printable(
            f"text: {', '.join(dataset.text_columns)}; label: {', '.join(dataset.label_columns)}"
        )
    )
    print()
    print_table(["class", "rows"], counts.items())
    print()
    print_table(["label", "text"], [(", ".join(labels), text[:100]) for labels, text in head])
    if dataset.skipped:
        print(f"\n{len(dataset.skipped):,} rows skipped")
        print_table(["file", "line", "reason"], dataset.skipped[:_SKIPPED_SHOWN])
