"""One lesson: its question, the button that runs it, and its picture and reading."""

from pathlib import Path

import streamlit as st

from textcnn.charts import views
from textcnn.charts.lessons import outline as lessons
from textcnn.charts.lessons import tables as lesson_tables
from textcnn.config import SETTINGS
from textcnn.messages import UserError, _
from textcnn.runs.records import State
from textcnn.ui import jobs, state
from textcnn.ui.cache import cached
from textcnn.ui.components import show_html
from textcnn.ui.errors import show_error
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.language import current_language
from textcnn.ui.lessons import exhibits
from textcnn.ui.navigation import page_button
from textcnn.ui.progress import show_turn
from textcnn.ui.settings_form import setting_text
from textcnn.ui.train.vector_picker import show_download
from textcnn.workspace.lessons.experiment import Experiment, Result
from textcnn.workspace.lessons.files import Lesson, lesson_paths, read_lesson
from textcnn.workspace.studies import Standing, Study

_ALWAYS_LISTED = ("mode", "dim", "widths", "filters", "optimizer", "learning_rate", "epochs")


def choose_lesson() -> Experiment:
    """Draw the menu. A lesson that cannot be read says so only when it is opened."""
    paths = lesson_paths(current_workspace().home)
    wanted = state.current().lesson
    chosen = wanted if wanted in paths else next(iter(paths))
    if wanted not in (None, chosen):
        st.toast(_("That lesson is not here, so the first is shown instead."))
    state.remember(lesson=chosen)

    def title(path: Path) -> str:
        try:
            return _experiment(path).lesson.title
        except UserError:
            return path.stem

    menu = lessons.menu({key: title(path) for key, path in paths.items()}, chosen)
    show_html(menu, key="lesson-menu", on_click=lambda key: state.remember(lesson=key))
    return _experiment(paths[chosen])


def show_lesson(experiment: Experiment) -> None:
    lesson, study = experiment.lesson, experiment.find(current_workspace())
    standing = study.standing() if study else None
    with st.container(key="lab-lesson-page", gap="small"):
        show_html(lessons.introduction(lesson))
        if study and standing and standing.state is State.FINISHED:
            _show_result(_result(lesson, study))
        else:
            with st.container(key="lab-lesson-start"):
                if study and standing and standing.active:
                    jobs.poll(_progress, study, until=lambda: not study.standing().active)
                else:
                    _offer(experiment, standing)
            show_html(lessons.preview(lesson, experiment.dataset))
        _settings(lesson)


def _experiment(path: Path) -> Experiment:
    # The lesson's data may be a file beside it.
    changed = max(each.lstat().st_mtime_ns for each in path.parent.iterdir())
    return _read(path, current_language(), changed)


@cached(64)
def _read(path: Path, language: str, changed: int) -> Experiment:
    return Experiment(read_lesson(path, language))


@cached(36)  # one for each of a class
def _result(lesson: Lesson, study: Study) -> Result:
    """A study that is run again gives the same numbers."""
    return Result(lesson, study)


def _offer(experiment: Experiment, standing: Standing | None) -> None:
    for failure in {str(each) for each in standing.failures.values()} if standing else ():
        show_error(failure)
    with st.container(horizontal=True, vertical_alignment="center"):
        if missing := experiment.missing_vectors():
            with st.container(width=280):
                show_download(missing[0], "lesson.download")
            first = _("This lesson first needs the vectors of {name}.", name=missing[0].title)
            show_html(views.note(first))
            return
        label = _("Finish the experiment") if standing else _("Run the experiment")
        if st.button(label, type="primary", icon=":material/play_arrow:"):
            experiment.create(current_workspace()).start()
            st.rerun()
        runs = _("Trains {runs} small models, here and now.", runs=experiment.plan.runs)
        show_html(views.note(runs))


def _progress(study: Study) -> None:
    standing = study.standing()
    done = len(standing.finished)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = _("Trained {done} of {runs} models", done=done, runs=standing.total)
        st.progress(done / standing.total, text)
        st.button(_("Stop"), icon=":material/stop:", on_click=study.stop)
    show_turn()


def _show_result(result: Result) -> None:
    picture, reading = st.columns([1.2, 1], gap="medium")
    with picture, st.container(gap="xxsmall"):
        exhibits.main_picture(result)
    with reading:
        show_html(lessons.reading(result))
    if result.lesson.exhibit:
        with st.container(border=True, gap="xsmall", key="lab-lesson-exhibit"):
            exhibits.look_closer(result)
    _links(result)


def _links(result: Result) -> None:
    lesson = result.lesson
    sentence = next(iter(lesson.sentences), None)
    with st.container(horizontal=True):
        for at, link in enumerate(lesson.links):
            run = result.subjects[link.variant][0].run.id
            # Two buttons must differ in their label.
            label = plain(link.label) + "\u2060" * at
            page_button(link.page, label, run=run, sentence=sentence, word=link.word, filter=None)
        # That page judges the epochs that were kept, which not every lesson is about.
        if len(lesson.variants) > 1 and {"accuracy", "macro_f1"} & set(lesson.measures):
            page_button("compare", _("Compare these runs"), study=result.study.id)
        if st.button(_("Forget the result"), type="tertiary", icon=":material/delete:"):
            result.study.delete()
            st.rerun()


def _settings(lesson: Lesson) -> None:
    with st.expander(_("Training settings"), type="compact"):
        rows = []
        for name, setting in SETTINGS.items():
            values = [setting_text(getattr(config, name)) for config in lesson.configs]
            rows.append(
                (len(set(values)) == 1, name not in _ALWAYS_LISTED, _(setting.label), values)
            )
        rows.sort(key=lambda row: row[:2])
        titles = [variant.title for variant in lesson.variants.values()]
        cells = ([label, *values] for *_order, label, values in rows if any(values))
        show_html(lesson_tables.table(["", *titles], cells, ".lesson-settings"))
