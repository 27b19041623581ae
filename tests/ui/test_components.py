import base64
import json

import numpy as np
import pytest

from textcnn import paths
from textcnn.charts import theme

pytest.importorskip("streamlit")


def test_a_figure_travels_as_strict_json_with_float32_as_bytes():
    from textcnn.ui.components import figure_json

    cells = np.arange(6, dtype=np.float32).reshape(2, 3).T
    figure = theme.figure({"z": cells, "x": np.array([1, 2]), "y": [np.float32(0.5), float("nan")]})
    [trace] = json.loads(figure_json(figure))["data"]
    assert (trace["x"], trace["y"], trace["z"]["shape"]) == ([1, 2], [0.5, None], "3,2")
    assert np.frombuffer(base64.b64decode(trace["z"]["bdata"]), "<f4").tolist() == [
        0,
        3,
        1,
        4,
        2,
        5,
    ]


def test_every_fragment_keeps_the_language():
    sources = [*paths.ROOT.glob("pages/*.py"), *paths.ROOT.glob("textcnn/ui/**/*.py")]
    bare = [path.name for path in sources if "st.fragment" in path.read_text(encoding="utf-8")]
    assert bare == ["language.py"], "use textcnn.ui.language.fragment"
