"""`textcnn train` on 100,000 and 1,000,000 texts of 20 words: `python -m benchmarks.scaling`.

Needs a POSIX system, for the peak memory of a child process.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from textcnn.data.dataset import Split
from textcnn.runs.run import Run

WRITE = "import sys; from benchmarks.scaling import write; write(sys.argv[1], int(sys.argv[2]))"


def write(path: str, rows: int) -> None:
    corpus, targets = harness.synthetic(rows, 20, 4)[Split.TRAIN]
    with Path(path).open("w", encoding="utf-8") as file:
        file.write("text,label\n")
        file.writelines(f"{' '.join(corpus.tokens(r))},class{targets[r]}\n" for r in range(rows))


def measure(folder: Path, rows: int) -> float:
    csv, out = folder / f"{rows}.csv", folder / f"run-{rows}"
    # In a process of its own, since a child starts with its parent's peak memory.
    subprocess.run([sys.executable, "-c", WRITE, csv, str(rows)], check=True)
    command = [sys.executable, "-m", "textcnn", "train", csv, "--out", out, "--epochs", "2"]
    started = time.perf_counter()
    child = subprocess.Popen([*command, "--device", "cpu"], stdout=subprocess.DEVNULL)
    _, _, usage = os.wait4(child.pid, 0)
    taken = time.perf_counter() - started
    first, second = (epoch.seconds for epoch in Run(out).events()[1])
    epoch = statistics.mean([first, second - first])
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(f"{rows:,} texts: {epoch:.1f} s an epoch, {taken - second:.1f} s besides, {peak:.2f} GB")
    return epoch


if __name__ == "__main__":
    print(harness.hardware())
    with tempfile.TemporaryDirectory() as name:
        small, large = (measure(Path(name), rows) for rows in (100_000, 1_000_000))
    print(f"Ten times the texts take {large / small:.1f} times as long an epoch")
