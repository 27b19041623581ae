import subprocess
import sys
import zipfile

import pytest

from textcnn import paths


def test_the_wheel_carries_the_app_and_finds_it_from_any_folder(tmp_path):
    builder = pytest.importorskip("hatchling.builders.wheel")
    [wheel] = builder.WheelBuilder(str(paths.ROOT)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    script = "from textcnn import paths; print(paths.ROOT)"
    command = [sys.executable, "-c", script]
    root = subprocess.check_output(command, cwd=tmp_path / "site", text=True).strip()

    app = tmp_path / "site" / "textcnn" / "_app"
    assert app.samefile(root)
    for pattern in ("app.py", ".streamlit/*", "pages/*.py", "assets/**/*.*"):
        wanted = {path.relative_to(paths.ROOT) for path in paths.ROOT.glob(pattern)}
        assert wanted == {path.relative_to(app) for path in app.glob(pattern)} != set()
    [metadata] = (tmp_path / "site").glob("*.dist-info/METADATA")
    assert "Requires-Dist: streamlit" in metadata.read_text(encoding="utf-8")
