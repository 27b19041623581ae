"""The warning over a model that predicts one class, or does not beat the baseline."""

from textcnn.charts import views
from textcnn.runs.run import Run
from textcnn.ui.components import show_html
from textcnn.ui.errors import showing_errors


def show_run_warning(run: Run) -> None:
    from textcnn.analysis.reliability import run_warning

    with showing_errors():
        if warning := run_warning(run):
            show_html(views.note(warning, warning=True))
