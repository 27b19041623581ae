"""One lesson: its question, the button that runs it, and its picture and reading."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import streamlit as st

from textcnn.analysis.rivals import stored_outcome
from textcnn.charts import views
from textcnn.charts.lessons import findings
from textcnn.charts.lessons import outline as lessons
from textcnn.charts.lessons import tables as lesson_tables
from textcnn.charts.markup import Html
from textcnn.config import SETTINGS
from textcnn.messages import LANGUAGES, UserError, _
from textcnn.runs.records import State
from textcnn.ui import jobs, state
from textcnn.ui.cache import cached
from textcnn.ui.compare.rivals import await_rival
from textcnn.ui.components import show_html
from textcnn.ui.errors import show_error
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.language import current_language
from textcnn.ui.lessons import exhibits
from textcnn.ui.lessons.worksheet import ask_guesses, change_sheet, take_notes
from textcnn.ui.navigation import page_button
from textcnn.ui.progress import show_turn
from textcnn.ui.settings_form import setting_text
from textcnn.ui.train.download import show_download
from textcnn.workspace.lessons.experiment import Experiment, Result
from textcnn.workspace.lessons.files import Lesson, lesson_paths, read_lesson
from textcnn.workspace.lessons.worksheet import Worksheet, load_worksheet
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
    finished = bool(standing and standing.state is State.FINISHED)
    sheet = load_worksheet(current_workspace(), lesson.id) or Worksheet(committed=finished)
    with st.container(key="lab-lesson-page", gap="small"):
        show_html(lessons.introduction(lesson))
        result = _result(lesson, study) if study and finished and sheet.committed else None
        if result and not _awaited_rivals(result):
            _show_result(result, sheet)
        else:
            guesses, texts = st.columns([1.2, 1], gap="medium")
            with guesses, st.container(gap="xsmall"):
                ask_guesses(lesson, sheet)
                with st.container(key="lab-lesson-start"):
                    if result:
                        for name in _awaited_rivals(result):
                            await_rival(name, [result.rivalled])
                    elif study and standing and standing.active and sheet.committed:
                        jobs.poll(_progress, study, until=lambda: not study.standing().active)
                    else:
                        _offer(experiment, standing, sheet)
            with texts:
                show_html(lessons.preview(lesson, experiment.dataset))
        with st.expander(_("Training settings"), type="compact"):
            show_html(_settings(lesson, current_language()))


def _experiment(path: Path, language: str | None = None) -> Experiment:
    # The lesson's data may be a file beside it.
    changed = max(each.lstat().st_mtime_ns for each in path.parent.iterdir())
    return _read(path, language or current_language(), changed)


@cached(64)
def _read(path: Path, language: str, changed: int) -> Experiment:
    return Experiment(read_lesson(path, language))


@cached(36)  # one for each of a class
def _result(lesson: Lesson, study: Study) -> Result:
    """A study that is run again gives the same numbers."""
    return Result(lesson, study)


def _awaited_rivals(result: Result) -> list[str]:
    return [name for name in result.lesson.rivals if not stored_outcome(name, result.rivalled)]


def _offer(experiment: Experiment, standing: Standing | None, sheet: Worksheet) -> None:
    for failure in {str(each) for each in standing.failures.values()} if standing else ():
        show_error(failure)
    finished = standing and standing.state is State.FINISHED
    with st.container(horizontal=True, vertical_alignment="center"):
        if not finished and (missing := experiment.missing_downloads()):
            entry, source = missing[0]
            with st.container(width=280):
                show_download(entry, source=source)
            first = _("This lesson first needs the pretrained model {name}.", name=entry.title)
            show_html(views.note(first))
            return
        label = _("Finish the experiment") if standing else _("Run the experiment")
        label = _("Show the result") if finished else label
        if st.button(label, type="primary", icon=":material/play_arrow:"):
            experiment.create(current_workspace()).start()
            change_sheet(experiment.lesson, sheet, lambda own: replace(own, committed=True))
            st.rerun()
        remarks = [] if sheet.committed else [_("This fixes your guesses.")]
        if not finished:
            remarks += [_("Trains {runs} small models, here and now.", runs=experiment.plan.runs)]
        show_html(views.note(" ".join(remarks)))


def _progress(study: Study) -> None:
    standing = study.standing()
    done = len(standing.finished)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = _("Trained {done} of {runs} models", done=done, runs=standing.total)
        st.progress(done / standing.total, text)
        st.button(_("Stop"), icon=":material/stop:", on_click=study.stop)
    show_turn()


def _show_result(result: Result, sheet: Worksheet) -> None:
    picture, reading = st.columns([1, 1.15], gap="medium")
    with picture, st.container(gap="xxsmall"):
        exhibits.main_picture(result)
    with reading:
        show_html(findings.reading(result, sheet))
    if result.lesson.exhibit:
        with st.container(border=True, gap="xsmall", key="lab-lesson-exhibit"):
            exhibits.look_closer(result)
    _links(result, sheet)
    take_notes(result.lesson, sheet, lambda author: findings.hand_in(list(_done(result)), author))


def _done(shown: Result) -> Iterator[tuple[Result, Worksheet]]:
    """Each lesson whose result the student has seen, in whichever language they ran it."""
    workspace = current_workspace()
    for lesson_id, path in lesson_paths(workspace.home).items():
        sheet = load_worksheet(workspace, lesson_id)
        if lesson_id == shown.lesson.id:
            yield shown, sheet or Worksheet()
        elif sheet and sheet.committed:
            results = (_finished(path, code) for code in (current_language(), *LANGUAGES))
            if result := next(filter(None, results), None):
                yield result, sheet


def _finished(path: Path, language: str) -> Result | None:
    experiment = _experiment(path, language)
    study = experiment.find(current_workspace())
    if study is None or study.standing().state is not State.FINISHED:
        return None
    result = _result(experiment.lesson, study)
    return None if _awaited_rivals(result) else result


def _links(result: Result, sheet: Worksheet) -> None:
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
        again = st.button(_("Guess again"), type="tertiary", icon=":material/visibility_off:")
        with st.popover(_("Forget the result"), type="tertiary", icon=":material/delete:"):
            st.text(_("Its models, scores and guesses will be gone for good. Your notes stay."))
            if forget := st.button(_("Delete them"), type="primary"):
                result.study.delete()
    if again or forget:
        change_sheet(lesson, sheet, Worksheet.afresh)
        st.rerun()


@cached(64)
def _settings(lesson: Lesson, language: str) -> Html:
    rows = []
    for name, setting in SETTINGS.items():
        values = [setting_text(getattr(config, name)) for config in lesson.configs]
        rows.append((len(set(values)) == 1, name not in _ALWAYS_LISTED, _(setting.label), values))
    rows.sort(key=lambda row: row[:2])
    titles = [variant.title for variant in lesson.variants.values()]
    cells = ([label, *values] for *_order, label, values in rows if any(values))
    return lesson_tables.table(["", *titles], cells, ".lesson-settings")
