"""The form that starts a run."""

import time
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from textcnn.config import MODES, PRESETS, SETTINGS, RunConfig, configure
from textcnn.messages import N_, UserError, _
from textcnn.runs.run import Run
from textcnn.ui import state
from textcnn.ui.choices import Choice
from textcnn.ui.data.upload import offer_unkept
from textcnn.ui.errors import showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.models import distinct_labels
from textcnn.ui.navigation import empty_state, page_button
from textcnn.ui.settings_form import (
    fill_form,
    folded_settings,
    parse_form,
    setting_text,
    setting_widget,
)
from textcnn.ui.train.teacher import TEACHER, offer_teacher
from textcnn.ui.train.vector_picker import choose_vectors, pick_vectors
from textcnn.workspace import queue

DOUBLE_CLICK_SECONDS = 1.5
_LAST_START = "train.last-start"
_PRESET, _MODE = Choice("preset", "default"), Choice("mode", "rand")
_NAME, _MORE = Choice("name", ""), Choice("open.more", False)
_OUT_IN_THE_OPEN = [("widths", "filters"), ("pooling", "activation")]
_CHOSEN_APART = {"mode", "teacher", "vectors", "word2vec", "unlabelled"}
_LEGIBLE = "legible"

_MODE_SUMMARIES = {
    "rand": N_("Vectors start at random. Pretrained ones usually score several points higher."),
    "static": N_("Vectors are given, and stay frozen."),
    "non-static": N_("Vectors are given, and trained further. Usually the best choice."),
    "multichannel": N_("Vectors are given twice: one copy is frozen and one is trained."),
}


def train_form() -> None:
    dataset_id = choose_dataset()
    preset = st.selectbox(
        _("Preset"),
        list(PRESETS),
        format_func=setting_text,
        filter_mode=None,
        **_PRESET.widget(PRESETS),
    )
    st.caption(plain(_(PRESETS[preset].summary)))
    st.toggle(
        _("Filters that a person can read"),
        key=state.sync_widget("train.legible", preset == _LEGIBLE),
        on_change=lambda: _PRESET.set(_PRESET.default if preset == _LEGIBLE else _LEGIBLE),
        help=_("About ten filters carry each answer, in place of a hundred or more."),
    )
    teacher = offer_teacher(dataset_id, on_accept=_start_from_vectors)
    start = PRESETS[preset].config  # Fields are keyed by preset, so that each shows its own values.

    typed: dict[str, Any] = {"mode": _choose_mode()}
    vectors_place = st.container()
    for row in _OUT_IN_THE_OPEN:
        for column, name in zip(st.columns(2, gap="xsmall"), row, strict=True):
            with column:
                typed[name] = setting_widget(name, start, key=preset)
    start_place = st.container(gap="xsmall")
    with st.expander(_("More settings"), **_MORE.widget()):
        st.text_input(_("Name of the run"), **_NAME.box())
        typed |= folded_settings(start, key=preset, without={*typed, *_CHOSEN_APART})

    config = None
    with start_place, showing_errors():
        settings = parse_form(typed)
        draft = configure(preset, **settings)
        if teacher is not None:  # which brings its vectors when it arrives
            with vectors_place:
                vectors = {} if draft.mode == "rand" else pick_vectors(dataset_id, draft)
            if vectors is not None:
                config = configure(preset, **settings | vectors, teacher=teacher)
    with start_place:
        clicked = st.button(
            _("Start training"),
            type="primary",
            icon=":material/play_arrow:",
            width="stretch",
            disabled=config is None,
            key="train.start",
        )
        if clicked and config:
            _start(dataset_id, config, _NAME.get(), preset)
        _show_device(typed["device"])


def start_from(run: Run) -> None:
    """Fill the form with the run's data set and settings."""
    info = run.info
    preset = info.preset if info.preset in PRESETS else _PRESET.default
    in_fields = SETTINGS.keys() - _CHOSEN_APART
    _PRESET.set(preset)
    _MODE.set(info.config.mode)
    _NAME.set("")
    TEACHER.set(bool(info.config.teacher))
    settings = {name: getattr(info.config, name) for name in sorted(in_fields)}
    fill_form(settings, PRESETS[preset].config, key=preset)
    choose_vectors(info.config)
    if run.dataset_id in current_workspace().dataset_ids():
        state.remember(dataset=run.dataset_id)


def choose_dataset() -> str:
    workspace = current_workspace()
    offer_unkept()
    stored = workspace.listed_datasets().items()
    labels = distinct_labels({each: f"{name} ({rows:,})" for each, (name, rows) in stored})
    if not labels:
        empty_state(_("No data yet"), _("Training needs labelled texts."), "data", _("Add data"))
    chosen = state.current().dataset
    if chosen not in labels:
        run = workspace.run(state.current().run or "")
        with suppress(UserError):
            chosen = run.dataset_id if run else None
    if chosen is None or chosen not in labels:
        chosen = next(iter(labels))
    key = state.sync_widget("train.dataset", chosen)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
        st.selectbox(
            _("Data set"),
            list(labels),
            format_func=labels.__getitem__,
            key=key,
            on_change=lambda: state.remember(dataset=st.session_state[key]),
        )
        page_button("data", _("Add"))
    return chosen


def _choose_mode() -> str:
    setting = SETTINGS["mode"]
    mode = st.selectbox(
        _(setting.label),
        MODES,
        format_func=setting_text,
        help=plain(_(setting.help)),
        filter_mode=None,
        **_MODE.widget(MODES),
    )
    st.caption(plain(_(_MODE_SUMMARIES[mode])))
    if mode == "rand":
        st.button(
            _("Use pretrained vectors"),
            icon=":material/trending_up:",
            type="tertiary",
            key="train-steer",
            on_click=partial(_MODE.set, "non-static"),
        )
    return mode


def _start_from_vectors(name: str) -> None:
    """A teacher does best with its own word vectors, unless the user has chosen others."""
    if _MODE.get(MODES) == "rand":
        _MODE.set("non-static")
        choose_vectors(configure(vectors=name))


def _start(dataset_id: str, config: RunConfig, name: str, preset: str) -> None:
    # The workspace merges clicks while a run is active, but a tiny run can end between two.
    request = dataset_id, config
    last_request, clicked_at = st.session_state.get(_LAST_START, (None, 0))
    if request == last_request and time.monotonic() < clicked_at + DOUBLE_CLICK_SECONDS:
        return
    with showing_errors():
        run = current_workspace().submit(dataset_id, config, name, preset=preset)
        st.session_state[_LAST_START] = request, time.monotonic()
        state.remember(run=run.id, dataset=dataset_id)


def _show_device(wanted: str) -> None:
    if wanted != "auto":
        st.caption(plain(_("Will train on {device}.", device=wanted.upper())))
    elif found := queue.machine(current_workspace().home):
        device, reason = found.device, found.reason
        st.caption(plain(f"{_('Will train on {device}.', device=device.upper())} {reason}"))
