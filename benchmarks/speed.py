"""The waits on a CPU, each as a ratio in one run: `python -m benchmarks.speed [ROW]...`.

The comparison with fastText runs if a package that provides `fasttext` is installed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from benchmarks import harness
from benchmarks.tokenizing import spliced
from textcnn.classifier import train_dataset
from textcnn.config import configure
from textcnn.data import catalogue

# Each of these runs in a process of its own, and prints JSON.
EPOCHS = """
import textcnn
from benchmarks import harness
from textcnn.config import configure
from textcnn.data import catalogue
config = configure(device="cpu")
epochs = harness.our_epochs(harness.cut(catalogue.load("mr"), config), config)
print(harness.race({"": epochs}, 3)[1][""])
"""
CALLS = """
import json, sys, time
texts = json.load(open(sys.argv[2], encoding="utf-8"))
if sys.argv[1].endswith(".bin"):
    import fasttext
    predict = fasttext.load_model(sys.argv[1]).predict
else:
    import textcnn
    predict = textcnn.load(sys.argv[1]).predict
seconds = []
for some in [texts] * 6 if len(texts) > 1000 else [[text] for text in texts] * 2:
    started = time.perf_counter()
    answers = predict(some)
    seconds.append(time.perf_counter() - started)
    del answers
print(seconds)
"""
UNSEEN = ("subj", "goemotions", "cr", "trec", "mpqa", "sst1")


def python(*arguments: object, **options: object) -> bytes:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, **options).stdout


def with_threads(count: int) -> dict[str, str]:
    return os.environ | {"OMP_NUM_THREADS": str(count)}


def row(work: str, ratio: float, detail: str) -> None:
    print(f"| {work} | {ratio:.2f}× | {detail} |", flush=True)


def study(folder: Path) -> None:
    def seconds(cores: int) -> float:
        command = ["study", "mr", "--vary", "dropout=0.2,0.4", "--seeds", 4]
        command += ["--epochs", 8, "--device", "cpu", "--json"]
        environment = with_threads(cores) | {"TEXTCNN_HOME": str(folder / f"home-{cores}")}
        started = time.perf_counter()
        python("-m", "textcnn", *command, env=environment)
        return time.perf_counter() - started

    one, two = seconds(1), seconds(2)
    row("A study of eight runs: two cores against one", one / two, f"{two:.0f} s; {one:.0f} s")


def busy(_folder: Path) -> None:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            usual, one = (float(python("-c", EPOCHS, env=e)) for e in (None, with_threads(1)))
        finally:
            other.kill()
    work = "An epoch beside one busy program: as long as with one thread there"
    row(work, usual / one, f"{usual:.2f} s; {one:.2f} s")


def epochs(_folder: Path) -> None:
    for preset in ("kim2014", "default"):
        config = configure(preset, device="cpu")
        mr = harness.cut(catalogue.load("mr"), config)
        tuned = harness.stock_epochs(mr, config, "tuned", steps=40)
        _, seconds = harness.race({"ours": harness.our_epochs(mr, config), "tuned": tuned}, 3)
        ours, theirs = seconds["ours"], seconds["tuned"]
        work = f"`{preset}` epochs on MR against `tuned`"
        row(work, theirs / ours, f"{ours:.2f} s; {theirs:.1f} s")


def labelling(folder: Path) -> None:
    # No line breaks, which fastText refuses.
    real = [" ".join(text.split()) for name in UNSEEN for text in catalogue.load(name).texts]
    texts, mr = spliced(list(filter(None, real)), 100_000), catalogue.load("mr")
    train_dataset(mr, folder / "ours", "default", {"epochs": 3, "device": "cpu"})
    for name, some in (("many", texts), ("few", texts[:500])):
        (folder / name).write_text(json.dumps(some), encoding="utf-8")

    def calls(model: str, given: str) -> list[float]:
        return json.loads(python("-c", CALLS, folder / model, folder / given))

    one = 1e3 * statistics.median(calls("ours", "few")[500:])
    print(f"| One text, warm | | {one:.2f} ms |")
    if not find_spec("fasttext"):
        return
    import fasttext

    lines = (f"__label__{label} {text}" for label, text in zip(mr.targets, mr.texts, strict=True))
    (folder / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
    peer = fasttext.train_supervised(str(folder / "lines.txt"), wordNgrams=2, verbose=0)
    peer.save_model(str(folder / "peer.bin"))
    rounds = [[calls(model, "many") for model in ("ours", "peer.bin")] for _ in range(3)]
    for which, part in (("a process's first call", slice(1)), ("later calls", slice(1, None))):
        ours, theirs = (
            statistics.median(seconds for each in side for seconds in each[part])
            for side in zip(*rounds, strict=True)
        )
        work = f"{len(texts):,} distinct raw texts against fastText: {which}"
        row(work, theirs / ours, f"{ours:.2f} s; {theirs:.2f} s")


def main() -> None:
    rows = {each.__name__: each for each in (study, busy, epochs, labelling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows), help=", ".join(rows))
    asked = parser.parse_args().rows
    print(f"{harness.hardware()}\n| Work | Ratio | Ours; the other |\n|---|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in asked:
            rows[name](Path(folder))


if __name__ == "__main__":
    main()
