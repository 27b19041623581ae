import json
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from tests.networks import PAIRS
from tests.recipes import SMALL
from textcnn.classifier import Classifier, train_dataset
from textcnn.data.dataset import Dataset
from textcnn.export import pytorch_files, pytorch_zip
from textcnn.model import network

# Spare words, unknown words at both ends, a text shorter than a filter, and capitals.
TEXTS = ["wba Really good", "superb", "zzqx quite bad superb vvkp", "好吃 good", "zzqx"]
WITHOUT_US = """
import json, runpy, sys
sys.modules["textcnn"] = sys.modules["numpy"] = None
found = []
for folder in sys.argv[2:]:
    sys.modules.pop("network", None)
    sys.path.insert(0, folder)
    script = runpy.run_path(folder + "/predict.py")
    chances = list(map(script["predict"], json.loads(sys.argv[1])))
    found.append([[script["labels"](each), each] for each in chances])
print(json.dumps(found))
"""


def python(*arguments, cwd):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_every_kind_of_model_answers_alike_without_our_package(reviews, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("good 1 .2\nbad -1 .2\nsuperb 1 .5\n好 .5 -1\n吃 1 1\n", encoding="utf-8")
    tags = [[word for word in ("good", "bad", "wba") if word in text] for text in reviews.texts]
    cases = [
        *(
            (reviews, {"activation": activation, "pooling": pooling})
            for pooling, activation in PAIRS
        ),
        (reviews, {"mode": "multichannel", "vectors": vectors, "unknown_scale": 0.25}),
        (reviews, {"mode": "static", "vectors": vectors, "padding": "valid", "lowercase": False}),
        (Dataset.from_texts("tags", reviews.texts, tags), {"unknown_scale": 0.25}),
    ]
    classifiers = [
        Classifier(train_dataset(dataset, None, "default", SMALL | {"epochs": 2} | settings))
        for dataset, settings in cases
    ]
    folders = [tmp_path / str(number) for number in range(len(cases))]
    for classifier, folder in zip(classifiers, folders, strict=True):
        zipfile.ZipFile(BytesIO(pytorch_zip(classifier))).extractall(folder)
    assert classifiers[-3].trace("superb 好吃 zzqx").known.tolist() == [True, True, False]

    found = python("-I", "-c", WITHOUT_US, json.dumps(TEXTS), *folders, cwd=tmp_path)
    for classifier, answers in zip(classifiers, found, strict=True):
        for ours, (labels, chances) in zip(classifier.predict(TEXTS), answers, strict=True):
            assert chances == pytest.approx(ours.probabilities, abs=1e-5)
            assert labels == ours.labels


def test_the_command_writes_that_very_network_and_a_script(textcnn, classifier, tmp_path):
    command = "export", classifier.run.folder, "--to", "pytorch", "--out", tmp_path / "out"
    assert textcnn(*command).code == textcnn(*command).code == 0
    assert (tmp_path / "out" / "network.py").read_bytes() == Path(network.__file__).read_bytes()
    chances = python("out/predict.py", "really", "good", cwd=tmp_path)
    assert chances == pytest.approx(classifier.predict("really good")[0].probabilities, abs=1e-5)

    edited = tmp_path / "out" / "network.py"
    edited.write_text("# my homework")
    assert "network.py" in textcnn(*command).err
    assert edited.read_text() == "# my homework"


def test_no_training_text_is_exported(classifier):
    everything = b"".join(pytorch_files(classifier).values())
    assert b'"really"' in everything
    assert not any(text.encode() in everything for text in classifier.dataset.texts)


def test_a_handout_takes_several_sentences_and_replaces_nobodys_file(textcnn, classifier, tmp_path):
    page = tmp_path / "handout.html"
    command = "export", classifier.run.folder, "--to", "html", "--out", page
    assert "--text" in textcnn(*command).err
    assert textcnn(*command, "--text", "first sentence", "second sentence").code == 0
    written = page.read_text(encoding="utf-8")
    assert 0 < written.index("first sentence") < written.index("second sentence")
    page.write_text("mine")
    assert textcnn(*command, "--text", "good").code == 1
    assert page.read_text() == "mine"
