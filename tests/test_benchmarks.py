"""The benchmarks are too long to run here, but none may fall behind the package unnoticed."""

from importlib import import_module

import pytest

from textcnn import paths

NAMES = sorted(path.stem for path in paths.ROOT.glob("benchmarks/[!_]*.py"))


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_finds_what_it_imports(name):
    assert import_module(f"benchmarks.{name}").__doc__
