import nbformat
from nbclient import NotebookClient

from textcnn import paths


def test_the_example_lab_runs_and_its_pictures_stay_in_the_saved_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(paths.ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(paths.ROOT / "examples" / "lab.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    nbformat.write(notebook, tmp_path / "executed.ipynb")

    def shown(code):
        [output] = next(cell for cell in notebook.cells if code in cell.source).outputs
        return output.data

    training = shown("classifier = textcnn.train")["text/html"]
    assert "<polyline" in training
    assert "Majority baseline" in training  # the last drawing replaced the earlier ones
    assert "no known word" in shown("zzqx vvkp")["text/html"]
    assert shown("trace = ")["text/html"].count("<image") == 3
    assert "application/vnd.jupyter.widget-view+json" in shown(".widget(")
    assert "Top n-grams" in shown("filters[best_pair]")["text/html"]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
