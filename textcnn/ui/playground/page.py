"""The Playground's two parts: which model this is, and its live answer."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from textcnn.analysis.notes import known_words
from textcnn.charts import views
from textcnn.charts.markup import Html, join, tag
from textcnn.charts.playground import answer as playground
from textcnn.config import configure
from textcnn.data import catalogue
from textcnn.messages import N_, UserError, _
from textcnn.text.tokenizer import language_of
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.errors import showing_errors
from textcnn.ui.examples import examples_for
from textcnn.ui.home import current_workspace
from textcnn.ui.language import fragment
from textcnn.ui.navigation import open_filter, open_page, open_word
from textcnn.ui.sentence import current_sentence, sentence_box, trace_of
from textcnn.workspace.demos import DEMOS, is_demo

if TYPE_CHECKING:
    from textcnn.classifier import Classifier
    from textcnn.model.trace import Trace

STRONGER_DATA, STRONGER_RUN = "mr", "movie-reviews"
CLASSES_NAMED = 4
_PINNED: Choice[int | None] = Choice("class", None, int | None, of_run=True)

_TASKS = {
    ("en", False): N_("sorts English texts into"),
    ("zh", False): N_("sorts Chinese texts into"),
    ("en", True): N_("gives English texts any of the labels"),
    ("zh", True): N_("gives Chinese texts any of the labels"),
}
_OTHER_DEMO = {
    "en": (
        N_("This looks like English, but the model learnt Chinese."),
        N_("Use the English demo"),
    ),
    "zh": (
        N_("This looks like Chinese, but the model learnt English."),
        N_("Use the Chinese demo"),
    ),
}


def introduce(classifier: "Classifier") -> None:
    info, status = classifier.info, classifier.run.status
    chips = [views.class_chip(info.classes, at) for at in range(len(info.classes))[:CLASSES_NAMED]]
    more = len(info.classes) - len(chips)
    task = tag(
        "div.lab-row",
        tag("b", info.name),
        tag("span", _(_TASKS[info.language, info.multi_label])),
        chips,
        tag("span", _("and {count} more", count=more), title=", ".join(info.classes))
        if more
        else None,
    )
    rows = f"{status.train_rows:,}"
    if is_demo(classifier.run):
        origin = _("A small demo, trained on only {rows} model-written opinions.", rows=rows)
    elif info.edit:
        origin = str(info.edit)
    else:
        origin = _("Trained on {rows} texts of {dataset}.", rows=rows, dataset=info.dataset_name)
    with st.container(horizontal=True, vertical_alignment="center", key="lab-model"):
        show_html(join(task, views.note(origin)))
        wanted = is_demo(classifier.run) and st.button(_stronger_label(), icon=":material/movie:")
    if wanted:
        _start_stronger_model()


def _stronger_label() -> str:
    if catalogue.is_present(STRONGER_DATA):
        return _("Stronger model: Movie Reviews")
    megabytes = f"{catalogue.CATALOGUE[STRONGER_DATA].size / 1e6:.1f}"
    return _("Stronger model: Movie Reviews ({size} MB download)", size=megabytes)


def _start_stronger_model() -> None:
    workspace = current_workspace()
    run = workspace.run(STRONGER_RUN)
    if run and not (run.has_model or run.status.state.active):
        workspace.delete(run)
        run = None
    if run is None:
        with showing_errors(), st.empty():
            _show_download(0, 1)
            catalogue.fetch(STRONGER_DATA, _show_download)
            dataset_id = workspace.add_dataset(catalogue.load(STRONGER_DATA))
            config = configure(vectors=_english_vectors_at_hand())
            run = workspace.submit(dataset_id, config, "Movie Reviews", run_id=STRONGER_RUN)
    if run:
        state.remember(run=run.id)
        st.rerun()


def _show_download(done: int, total: int) -> None:
    st.progress(done / total, _("Fetching Movie Reviews…"))


def _english_vectors_at_hand() -> str | None:
    from textcnn.vectors.catalogue import available, is_present

    english = (entry.name for entry in available() if entry.language == "en")
    return next(filter(is_present, english), None)


def live_answer(classifier: "Classifier") -> None:
    _live_answer(classifier, current_workspace().notes(classifier.run).unsure)


@fragment
def _live_answer(classifier: "Classifier", unsure: float) -> None:
    """A keystroke reruns only this: one box and one piece of HTML."""
    examples = examples_for(classifier)
    pinned = _PINNED.get(range(len(classifier.classes)))

    def follow(click: dict[str, Any]) -> None:
        match click:
            case {"example": number}:
                _PINNED.set(None)
                state.remember(sentence=examples[number].text)
            case {"class": index}:
                _PINNED.set(None if index == pinned else index)
            case {"filter": number}:
                open_filter(number)
            case {"word": word}:
                open_word(word)
            case {"page": name}:
                open_page(name)
            case {"demo": language}:
                state.remember(run=DEMOS[language])
                st.rerun()

    # Worked out before anything is sent, so that the browser gets it all at once and draws once.
    text = current_sentence(classifier)
    example = next((each for each in examples if each.text == text), None)
    html = join(
        playground.example_chips(examples, text), _answer(classifier, text, pinned, example, unsure)
    )
    sentence_box(classifier)
    show_html(tag("div.lab-playground", html), key="answer", on_click=follow)


def _answer(
    classifier: "Classifier",
    text: str,
    pinned: int | None,
    example: playground.Example | None,
    unsure: float,
) -> Html:
    try:
        trace = trace_of(classifier, text)
    except UserError as error:
        return views.note(error, warning=True)
    if not trace.tokens:
        prompt = _("Type a sentence above to see what the model makes of it.")
        return tag("div.lab-empty", tag("p", prompt))
    answer = playground.answer(trace, pinned, example, unsure=unsure)
    return join(_other_demo(classifier, trace), answer, playground.next_steps())


def _other_demo(classifier: "Classifier", trace: "Trace") -> Html | None:
    """An offer, when the text is in the other script and the model is lost in it."""
    known, words = known_words(trace)
    if 2 * known >= words or not any(map(str.isalpha, trace.text)):
        return None
    if (language := language_of([trace.text])) == classifier.info.language:
        return None
    reason, label = _OTHER_DEMO[language]
    button = tag("button.lab-chip.selected", _(label), click={"demo": language})
    return tag("div.lab-note.warning.lab-row", _(reason), button)
