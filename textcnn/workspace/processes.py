"""Starts a module of this package in a process of its own."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_module(
    name: str, arguments: Iterable[object], environment: Mapping[str, str], **options: Any
) -> "subprocess.Popen[bytes]":
    """It imports this very package, whether that is installed or not. `options` are Popen's."""
    search = [str(Path(__file__).resolve().parents[2]), os.environ.get("PYTHONPATH")]
    found = {"PYTHONPATH": os.pathsep.join(filter(None, search))}
    command = [sys.executable, "-P", "-m", name, *map(str, arguments)]
    return subprocess.Popen(command, env={**os.environ, **environment, **found}, **options)
