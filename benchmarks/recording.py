"""What recording costs: `python -m benchmarks.recording`.

Both are processor time within the same run, so that other work on the machine matters little.
"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from textcnn.config import RunConfig, configure
from textcnn.data import catalogue
from textcnn.data.dataset import Split
from textcnn.data.samples import load_sample
from textcnn.runs.recording import RECORDING, save_recording
from textcnn.runs.records import Epoch
from textcnn.runs.run import Run
from textcnn.training.recording import Recorder


def measure(splits: harness.Splits, config: RunConfig) -> tuple[float, ...]:
    """Recording's share, seconds of training, epochs, moments and bytes."""
    trainer, clock = harness.trainer(splits, config), time.thread_time
    started = clock()
    recorder = Recorder(trainer, splits[Split.TRAIN].corpus)
    recording = clock() - started
    for event in trainer.run():
        if isinstance(event, Epoch):
            before = clock()
            recorder.after(event.epoch, before - started)
            recording += clock() - before
    kept = trainer.best_model()
    with tempfile.TemporaryDirectory() as folder:
        before = clock()
        result = recorder.finish(kept)
        save_recording(Run(Path(folder)), result)
        recording += clock() - before
        training = clock() - started - recording
        size = (Path(folder) / RECORDING).stat().st_size
    return recording / training, training, event.epoch, len(result.epochs), size


def main() -> None:
    cases = [
        ("opinions-en", "default", {}),
        ("opinions-zh", "default", {"unit": "characters"}),
        ("headlines-zh", "default", {}),
        ("opinions-en", "diagram", {}),
        ("headlines-zh", "diagram", {"epochs": 4}),
        ("headlines-zh", "diagram", {"epochs": 1000}),
        ("mr", "default", {}),
        ("mr", "kim2014", {"epochs": 3}),
        ("thucnews", "default", {"unit": "characters", "epochs": 1}),
    ]
    print(harness.hardware())
    print("| Data | Preset | Epochs | Training | Recording | Moments | File |\n" + "|---" * 7 + "|")
    for name, preset, settings in cases:
        public = name in catalogue.CATALOGUE
        if public and not catalogue.is_present(name):
            print(f"| {name} | not in TEXTCNN_DATA |")
            continue
        config = configure(preset, **settings)
        splits = harness.cut(catalogue.load(name) if public else load_sample(name), config)
        repeats = [
            measure(splits, config) for _ in range(1 if public or config.epochs > 100 else 3)
        ]
        share, seconds, epochs, moments, size = map(statistics.median, zip(*repeats, strict=True))
        print(
            f"| {name} | {preset} | {epochs:.0f} | {seconds:.2f} s | {share:.1%} | {moments:.0f} "
            f"| {size / 1000:.0f} kB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
