"""Threads, forks and folders that cannot be written, each in a process of its own."""

import os

import pytest

from tests.training.test_devices import python
from textcnn.model.fast import packed

pytestmark = pytest.mark.skipif(not packed.HAS_NUMBA, reason="numba is not installed")


def test_the_first_training_keeps_the_users_thread_count(tmp_path):
    script = """
import json, sys, torch, textcnn
sample = "assets/samples/opinions-en.tsv"
runs = [
    textcnn.train(sample, f"{sys.argv[1]}/{n}", epochs=1, filters=8, device="cpu")
    for n in range(2)
]
same = torch.equal(*(run.model.vectors for run in runs))
print(json.dumps([torch.get_num_threads(), *(run.run.status.threads for run in runs), same]))
"""
    assert python(script, tmp_path, OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="2") == [1, 1, 1, True]


@pytest.mark.parametrize(("chosen", "expected"), [(None, "passive"), ("active", "active")])
def test_waiting_threads_sleep_unless_the_user_says_otherwise(monkeypatch, chosen, expected):
    monkeypatch.delenv("OMP_WAIT_POLICY")
    script = "import json, os, textcnn; print(json.dumps(os.environ['OMP_WAIT_POLICY']))"
    assert python(script, **({"OMP_WAIT_POLICY": chosen} if chosen else {})) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_predicts_after_its_parent_has(classifier):
    script = """
import json, multiprocessing, sys, textcnn
own, texts = textcnn.load(sys.argv[1]), ["really good", "quite bad"] * 2000
def labels(_):
    return [each.labels for each in own.predict(texts)[:2]]
before = labels(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps([before, pool.apply_async(labels, [0]).get(60)]))
"""
    found = python(script, classifier.run.folder, OMP_NUM_THREADS="2", NUMBA_NUM_THREADS="2")
    assert found == [[["positive"], ["negative"]]] * 2


def test_the_loops_compile_where_no_cache_can_be_written():
    script = """
import json, numba.core.caching, numpy as np
def refuse(self):
    raise PermissionError
numba.core.caching._CacheLocator.ensure_cache_path = refuse
import textcnn.training.fast.kernels
from textcnn.model.fast.kernels import pack
ids, out = np.array([5, 5, 2]), np.zeros((4, 8), np.int64)
print(json.dumps(pack(ids, np.array([0, 3]), np.array([0]), *out)))
"""
    assert python(script) == 3
