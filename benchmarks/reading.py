"""Time and memory to read and split a CSV, beside pandas.read_csv, from 100,000 rows up.

    python -m benchmarks.reading [ROWS...]

Each figure is the best of three fresh processes, with imports done before the clock starts.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from textcnn.data import catalogue

SIZES = (100_000, 200_000, 500_000, 1_000_000)


def write_csv(path, rows):
    """Movie reviews, each with a number added so that no two texts are copies."""
    reviews, chance = catalogue.load("mr"), random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        for number in range(rows):
            row = chance.randrange(len(reviews))
            writer.writerow([number, f"{reviews.texts[row]} {number}", *reviews.labels(row)])


def peak_megabytes():
    """From Linux's account of this process; elsewhere not measured."""
    status = Path("/proc/self/status")
    lines = status.read_text(encoding="utf-8").split("\n") if status.exists() else []
    return next((int(line.split()[1]) / 1e3 for line in lines if "VmHWM" in line), float("nan"))


def measure(reader, path):
    import pandas as pd

    from textcnn.data.reading import Upload, read_dataset

    read_dataset([Upload("warm.csv", "text,label\ncafé au lait,a\nso so,b\n".encode())])
    before, start = peak_megabytes(), time.perf_counter()
    rows = len(pd.read_csv(path) if reader == "pandas" else read_dataset([path]))
    print(json.dumps([time.perf_counter() - start, peak_megabytes() - before, rows]))


def best(reader, path):
    command = [sys.executable, "-m", "benchmarks.reading", "--measure", reader, str(path)]
    return min(json.loads(subprocess.check_output(command)) for _ in range(3))


def main(sizes):
    print("| Rows | File MB | Seconds | pandas once | Ratio | µs a row | Peak MB | Bytes a row |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "reviews.csv"
        for rows in sizes:
            write_csv(path, rows)
            seconds, memory, read = best("textcnn", path)
            yardstick = best("pandas", path)[0]
            assert read == rows
            print(
                f"| {rows:,} | {path.stat().st_size / 1e6:.0f} | {seconds:.2f} | {yardstick:.2f} "
                f"| {seconds / yardstick:.1f} | {seconds / rows * 1e6:.1f} | {memory:.0f} "
                f"| {memory / rows * 1e6:.0f} |"
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    else:
        main([int(rows) for rows in sys.argv[1:]] or SIZES)
