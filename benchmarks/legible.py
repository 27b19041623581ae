"""The `legible` preset against the default: `python -m benchmarks.legible --vectors FILE`.

MR and TREC get the vectors; waimai and THUCNews get none. `--split dev` is for choosing settings.
"""

import argparse
import statistics

from benchmarks import harness
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.data.dataset import Split
from textcnn.model.inference import Pooler
from textcnn.training.focus import filters_needed

SETS = {"mr": True, "trec": True, "waimai": False, "thucnews": False}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", required=True)
    parser.add_argument("--sets", nargs="+", default=list(SETS))
    parser.add_argument("--presets", nargs="+", default=["default", "legible"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    options = parser.parse_args()
    for name in options.sets:
        splits = harness.cut(catalogue.load(name), configure())
        corpus, targets = splits[Split[options.split.upper()]]
        for preset in options.presets:
            accuracies, needed = [], []
            for seed in range(options.seeds):
                config = configure(preset, vectors=options.vectors * SETS[name], seed=seed)
                trainer = harness.trainer(splits, config)
                list(trainer.run())
                pooler = Pooler(trainer.best_model())
                accuracies.append(100 * (pooler.logits(corpus).argmax(1) == targets).mean())
                needed.append(filters_needed(pooler, corpus))
            print(
                f"{name}, {preset}: {statistics.mean(accuracies):.2f}% "
                f"({', '.join(f'{each:.1f}' for each in accuracies)}), filters needed {needed}",
                flush=True,
            )


if __name__ == "__main__":
    main()
