"""The manual's Python examples run, each page's in order, among the files that they name."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from textcnn import paths
from textcnn.config import PRESETS, Preset
from textcnn.data import catalogue, samples
from textcnn.runs.archive import export_run

# These show parts of the program's own source, which run only in their place.
FOR_DEVELOPERS = {"architecture.md", "model.md", "pages.md"}
EXAMPLES = {
    page.name: blocks
    for page in sorted([*paths.ROOT.glob("docs/*.md"), *paths.ROOT.glob("README*.md")])
    if page.name not in FOR_DEVELOPERS
    and (blocks := re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8")))
}


@pytest.fixture
def readers_folder(classifier, idle_home, tmp_path, monkeypatch):
    """Every data set is a few rows of a sample, and training is short."""
    brief = Preset("", replace(PRESETS["default"].config, epochs=1, dim=8))
    monkeypatch.setitem(PRESETS, "default", brief)
    few = samples.load_sample("opinions-en").take(np.arange(200))
    monkeypatch.setattr(samples, "load_sample", lambda name: few)
    monkeypatch.setattr(catalogue, "load", lambda name: few)
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"review": few.texts, "label": np.array(few.classes)[few.targets]})
    frame.to_csv("reviews.csv", index=False)
    tickets = frame.rename(columns={"label": "topic"})
    tickets[:150].to_excel("tickets.xlsx", index=False)
    for name in ("later.csv", "more.csv"):
        tickets[150:].to_csv(name, index=False)
    (tmp_path / "new.txt").write_text("not bad\nquite dull\n")
    (tmp_path / "theirs.zip").write_bytes(export_run(classifier.run))
    shutil.copytree(classifier.run.folder, "my-run")


def test_the_examples_are_found():
    assert {"commands.md", "notebooks.md"} <= EXAMPLES.keys()


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_pages_examples_run(page, readers_folder):
    exec(compile("\n".join(EXAMPLES[page]), page, "exec"), {})
