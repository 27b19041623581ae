"""A class on one server, on loopback: `python -m benchmarks.classroom [--users 30]`.

One user works alone first. Then each of the class joins, uploads a file, trains on it while
watching the Train page, and types or clicks every 3 seconds. The users are threads that speak
Streamlit's protocol and share the server's cores; a time runs from the message to the end of the
script, so a browser's drawing is not in it. Exits with 1 if a check fails.
"""

import argparse
import json
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

from tests.browser.driver import serving, wait_until
from tests.browser.student import Student
from textcnn.data.samples import load_sample
from textcnn.runs.records import State
from textcnn.runs.run import Run
from textcnn.workspace.demos import DEMOS

PAUSE, LONE_PAUSE, LONE_STEPS, ARRIVING_SECONDS = 3.0, 0.15, 160, 15
SLOWDOWN, MOST_GROWTH = 5, 0.05
PAGES = ("anatomy", "filters", "words", "explain", "evaluate")
MARK = re.compile(rb"pupil\d\d\dx")


class Pupil:
    """Its mark is in its file's name, its labels and its sentences, and must reach nobody else."""

    def __init__(self, number, server, sample, rows):
        self.mark, self.server, self.chance = f"pupil{number:03}x", server, random.Random(number)
        picked = self.chance.sample(range(len(sample)), rows)
        self.texts = [sample.texts[row] for row in picked]
        lines = [f"{sample.labels(row)[0]} {self.mark}\t{sample.texts[row]}" for row in picked]
        self.file = "\n".join(["label\ttext", *lines]).encode()
        self.student = Student(server.url)
        self._pages = cycle(self.chance.sample(PAGES, len(PAGES)))
        self.times = []  # (kind, seconds)
        self.crossed, self.waited, self._away = set(), None, False

    def attend(self, until, pause, steps=sys.maxsize):
        try:
            self._train(until)
            while time.monotonic() < until and len(self.times) < steps:
                self.student.watch(pause * self.chance.uniform(0.8, 1.2))
                self._interact()
        except Exception as error:
            self.student.errors.append(repr(error))
        finally:
            self.student.close()

    def _train(self, until):
        student = self.student
        student.join(self.server.join_code)
        student.open("data")
        student.upload("data.files.train", f"{self.mark}.tsv", self.file)
        self._check()
        student.press("Train on this data")
        student.press("Start training")
        started = time.monotonic()
        student.watch(until - started, lambda: self._check() or student.shows("Try it"))
        self.waited = time.monotonic() - started
        student.press("Try it")

    def _interact(self):
        """Of ten steps in the Playground, six type, three click and one visits another page."""
        student, chance, roll = self.student, self.chance, self.chance.random()
        started = time.perf_counter()
        if self._away:
            kind, self._away = "open playground", False
            student.go_to("")
        elif roll < 0.6:
            kind = "type"
            student.type("lab-sentence", f"{chance.choice(self.texts)} {self.mark}")
        elif roll < 0.9:
            kind = "click"
            student.click("answer", {"class": chance.randrange(2)})
        else:
            page = next(self._pages)
            kind, self._away = f"open {page}", True
            student.go_to(page)
        self.times.append((kind, time.perf_counter() - started))
        self._check()
        if not student.shows(self.mark):
            student.errors.append(f"its own model is missing after: {kind}")

    def _check(self):
        self.crossed |= set(MARK.findall(self.student.received)) - {self.mark.encode()}


def resident_megabytes(server):
    process = psutil.Process(server.process.pid)
    workers = sum(child.memory_info().rss for child in process.children(recursive=True))
    return round(process.memory_info().rss / 1e6), round(workers / 1e6)


def by_kind(pupils):
    times = defaultdict(list)
    for pupil in pupils:
        for kind, seconds in pupil.times:
            times[kind].append(seconds * 1000)
    return times


def measure(server, users, seconds, rows):
    sample = load_sample("opinions-en")
    demos = [Run(server.home / "shared" / "runs" / name) for name in DEMOS.values()]
    wait_until(lambda: all(run.status.state is State.FINISHED for run in demos))

    lone = Pupil(0, server, sample, rows)
    lone.attend(time.monotonic() + 45, LONE_PAUSE, LONE_STEPS)

    pupils = [Pupil(number, server, sample, rows) for number in range(1, users + 1)]
    until = time.monotonic() + seconds
    threads = [
        threading.Timer(ARRIVING_SECONDS * at / users, pupil.attend, (until, PAUSE))
        for at, pupil in enumerate(pupils)
    ]
    for thread in threads:
        thread.daemon = True
        thread.start()
    memory = []
    while time.monotonic() < until:
        memory.append(resident_megabytes(server))
        time.sleep(seconds / 16)
    for pupil, thread in zip(pupils, threads, strict=True):
        thread.join(max(until + 15 - time.monotonic(), 0))
        if thread.is_alive():
            pupil.student.errors.append("got no answer")
    return lone, pupils, memory


def report(server, lone, pupils, memory):
    everyone = [lone, *pupils]
    alone, together = by_kind([lone]), by_kind(pupils)
    medians = {kind: statistics.median(times) for kind, times in alone.items()}
    ratios = [each / medians[kind] for kind in medians for each in together.get(kind, [])]
    overall = statistics.median([each for times in alone.values() for each in times] or [np.nan])
    pooled = [each for times in together.values() for each in times]
    slowdown = float(np.percentile(ratios or [np.nan], 95))

    runs = [Run(folder) for folder in server.home.glob("workspaces/*/runs/[!.]*")]
    finished = sum(run.status.state is State.FINISHED for run in runs)
    errors = [error for pupil in everyone for error in pupil.student.errors]
    for log in (server.log, server.home / "worker.log"):
        errors += [f"a traceback in {log.name}"] * log.read_bytes().count(b"Traceback")
    earlier = memory[len(memory) * 3 // 4 - 1]
    growth = max(now / max(then, 1) - 1 for now, then in zip(memory[-1], earlier, strict=True))
    return {
        "users": len(pupils),
        "interactions": len(pooled),
        "runs finished": finished,
        "training seconds, median": round(statistics.median(r.status.seconds for r in runs), 1),
        "longest wait for a run, seconds": round(max(each.waited or 0 for each in pupils), 1),
        "milliseconds [count, alone median, class median, class p95]": {
            kind: [len(times), *map(round, [medians.get(kind, 0), *np.percentile(times, [50, 95])])]
            for kind, times in sorted(together.items())
        },
        "p95 over the lone median of the same kind": round(slowdown, 2),
        "p95 over the lone median of all kinds": round(
            float(np.percentile(pooled or [np.nan], 95)) / overall, 2
        ),
        "server MB": [each[0] for each in memory],
        "worker MB": [each[1] for each in memory],
        "memory growth in the last quarter": round(growth, 3),
        "errors": sorted(set(errors)),
        "checks": {
            "no error": not errors,
            "no crossed data": not any(pupil.crossed for pupil in everyone),
            "every run finished": finished == len(runs) == len(everyone),
            f"95% within {SLOWDOWN} times": slowdown <= SLOWDOWN,
            "memory levels off": growth <= MOST_GROWTH,
        },
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=300, help="of the class's part")
    parser.add_argument("--rows", type=int, default=1000, help="of each user's file")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        serving(Path(folder), classroom=True) as server,
    ):
        found = report(server, *measure(server, options.users, options.seconds, options.rows))
        if found["errors"]:
            print(server.log.read_text(encoding="utf-8")[-4000:], file=sys.stderr)
    print(re.sub(r"\[\s[^]]*]", lambda m: " ".join(m[0].split()), json.dumps(found, indent=2)))
    sys.exit(not all(found["checks"].values()))


if __name__ == "__main__":
    main()
