from typing import TYPE_CHECKING

from textcnn.messages import _
from textcnn.ui.choices import tabs
from textcnn.ui.explain import evidence, methods, what_if
from textcnn.ui.explain.question import TAB, ask
from textcnn.ui.language import fragment
from textcnn.ui.models import require_trained_run

if TYPE_CHECKING:
    from textcnn.classifier import Classifier


@fragment
def explain(classifier: "Classifier") -> None:
    question = ask(classifier)
    views = {
        "methods": (_("Methods side by side"), methods.side_by_side),
        "deletion": (_("Deletion test"), methods.deletion_test),
        "what-if": (_("What if"), what_if.what_if),
        "similar": (_("Similar training texts"), evidence.similar_texts),
        "phrases": (_("Strongest phrases"), evidence.class_phrases),
    }
    opened, place = tabs({name: title for name, (title, _view) in views.items()}, TAB)
    with place:
        views[opened][1](question)


explain(require_trained_run())
