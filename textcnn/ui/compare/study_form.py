"""The form for a new study, with its number of runs and its time beside it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

from textcnn import paths
from textcnn.charts import views
from textcnn.charts.compare.verdict import swatch
from textcnn.charts.markup import Html, join, tag
from textcnn.charts.train.runs import duration
from textcnn.config import CORPUS_VECTORS, PRESETS, SETTINGS, RunConfig, configure
from textcnn.data.dataset import Dataset
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.components import show_html
from textcnn.ui.errors import showing_errors
from textcnn.ui.home import current_workspace
from textcnn.ui.inert import plain
from textcnn.ui.settings_form import (
    folded_settings,
    parse_form,
    setting_text,
    setting_widget,
    whole_number,
)
from textcnn.ui.train.form import choose_dataset
from textcnn.ui.train.vector_picker import pick_vectors
from textcnn.vectors import catalogue, encoder
from textcnn.workspace import queue
from textcnn.workspace.studies import Study
from textcnn.workspace.studies.plan import NO_VECTORS, READY, Plan, value_text
from textcnn.workspace.studies.timing import Timing, timing
from textcnn.workspace.studies_design import plan_study

_OWN = "own"
_FOLDS = (0, 3, 5, 10)
_MOST_TYPED = 1000
_ASKED_ELSEWHERE = {"mode", "vectors", "word2vec", "unlabelled", "teacher", "epochs"}
_SUGGESTED = {"widths": "1, 3, 3+4+5", "filters": "10, 100", "dropout": "0, 0.5", "seed": "0, 100"}


def study_form() -> None:
    form, preview = st.columns([1.25, 1], gap="medium")
    with form, st.container(gap="xsmall"):
        dataset_id = choose_dataset()
        left, right = st.columns([2, 1], gap="xsmall")
        with left:
            ready = _choose(
                _("What to vary"), {**_ready_names(), _OWN: _("Settings of my choice")}, "kind"
            )
        with right:
            preset = _choose(_("Preset"), {each: setting_text(each) for each in PRESETS}, "preset")
        start, key = PRESETS[preset].config, f"study.{preset}"
        vary = _choose_values(start, key) if ready == _OWN else {}
        vectors_place = st.container(gap="xsmall")
        scoring, seeds_place, epochs_place = st.columns([1.6, 1, 1], gap="xsmall")
        with scoring:
            folds = _choose_folds()
        with st.expander(_("More settings"), **Choice("study.more", False).widget()):
            keep = st.toggle(_("Keep each run's model"), **Choice("study.keep", False).widget())
            typed = folded_settings(start, key=key, without=_ASKED_ELSEWHERE | vary.keys())

    with preview, st.container(border=True, gap="xsmall"), showing_errors():
        parsed = parse_form(typed)
        settings = {name: value for name, value in parsed.items() if value != getattr(start, name)}
        with vectors_place:
            vectors = _choose_vectors(dataset_id, preset, settings, ready, vary)
        if vectors is None:
            show_html(views.note(_("Choose word vectors that are on this computer.")))
            return
        workspace = current_workspace()
        folder, times = workspace.dataset_folder(dataset_id), timing(workspace, dataset_id)

        def planned(**more: Any) -> Plan:
            request = {"vary": vary, "ready": "" if ready == _OWN else ready, "preset": preset}
            more = {"settings": settings | vectors | more, "folds": folds, "keep_weights": keep}
            return _plan(folder, json.dumps(request | more))

        cap = None if "epochs" in vary else times.epochs_in_budget(planned())
        with epochs_place:
            epochs = _optional(
                "epochs", _(SETTINGS["epochs"].label), cap or start.epochs, "epochs" in vary
            )
        plan = planned(epochs=epochs)
        with seeds_place:
            plan = plan.repeated(_optional("seeds", _("Seeds"), times.seeds_in_budget(plan)))
        show_html(_summary(plan, times, capped=epochs == cap))
        if st.button(
            _("Start the study"), type="primary", icon=":material/play_arrow:", width="stretch"
        ):
            queue.require_places(workspace.home, workspace.folder, plan.runs)
            state.remember(study=Study.create(workspace, plan).start().id)
            st.rerun()


def _ready_names() -> dict[str, str]:
    return {name: _(title) for name, title in READY.items()}


def _choose(label: str, options: dict[Any, str], name: str, help: str | None = None) -> Any:
    tie = Choice(f"study.{name}", next(iter(options))).widget(options)
    return st.selectbox(
        label, list(options), format_func=options.__getitem__, help=help, filter_mode=None, **tie
    )


def _choose_folds() -> int:
    names = {
        each: _("{count} folds", count=each) if each else _("The dev texts") for each in _FOLDS
    }
    about = _("With folds, every text is held out once, so smaller differences show.")
    return _choose(_("Score on"), names, "folds", about)


def _optional(name: str, label: str, suggested: int, disabled: bool = False) -> int:
    """Follows the suggestion until the user types a number."""
    choice = Choice(f"study.{name}", "")
    hint = _("{count} (auto)", count=suggested)
    st.text_input(
        label, placeholder=hint, disabled=disabled, live=True, autocomplete="off", **choice.box()
    )
    typed = "" if disabled else choice.get().strip()
    return whole_number(label, typed, 1, _MOST_TYPED) if typed else suggested


def _choose_values(start: RunConfig, key: str) -> dict[str, Any]:
    # A file is uploaded, not typed.
    labels = {name: _(each.label) for name, each in SETTINGS.items() if name != "unlabelled"}
    names = _several(_("Settings to vary"), labels, ["filters"], "study.varied")
    return {name: _values(name, getattr(start, name), f"{key}.values.{name}") for name in names}


def _several(
    label: str, options: dict[str, str], at_first: list[str], name: str, help: str | None = None
) -> list[str]:
    choice = Choice(name, at_first, list[str])
    wanted = choice.get()
    tie = choice.widget([wanted] if set(wanted) <= options.keys() else [])
    return st.multiselect(label, list(options), format_func=options.__getitem__, help=help, **tie)


def _values(name: str, usual: Any, key: str) -> Any:
    setting = SETTINGS[name]
    label, about = _(setting.label), plain(_(setting.help))
    options = at_first = ["off", "on"] if isinstance(usual, bool) else list(setting.choices)
    if name == "vectors":
        at_first = [NO_VECTORS, CORPUS_VECTORS]
        options = at_first + [e.name for e in catalogue.available() if catalogue.is_present(e.name)]
    elif name == "teacher":
        here = [each.name for each in catalogue.available() if encoder.is_present(each.name)]
        options, at_first = [NO_VECTORS, *here], [NO_VECTORS, *here[:1]]
    elif name == "device":
        at_first = ["cpu"]
    if options:
        return _several(label, {each: setting_text(each) for each in options}, at_first, key, about)
    label = _("{setting}: values, with commas between", setting=label)
    choice = Choice(key, _SUGGESTED.get(name, value_text(usual)))
    st.text_input(label, help=about, live=True, autocomplete="off", **choice.box())
    return choice.get()


def _choose_vectors(
    dataset_id: str, preset: str, settings: dict[str, Any], ready: str, vary: dict[str, Any]
) -> dict[str, Any] | None:
    """The mode and vectors that all runs share; None while they cannot be used."""
    if ready in ("switches", "word2vec") or "vectors" in vary:
        return {}
    mode = "non-static"
    if ready != "modes" and "mode" not in vary:
        mode = setting_widget("mode", PRESETS[preset].config, key="study")
    if mode == "rand":
        return {}
    picked = pick_vectors(dataset_id, configure(preset, **settings, mode=mode))
    return None if picked is None else picked | {"mode": mode}


@cached(16)
def _plan(folder: Path, request: str) -> Plan:
    plan = plan_study(_dataset(folder), seeds=1, **json.loads(request))
    return replace(plan, base=replace(plan.base, dataset=folder.name))


@cached(1)
def _dataset(folder: Path) -> Dataset:
    return Dataset.load(folder)


def _summary(plan: Plan, times: Timing, capped: bool) -> Html:
    factors = {"settings": len(plan.variants), "seeds": plan.seeds, "folds": plan.folds}
    if plan.folds:
        product = _("runs (settings {settings} × seeds {seeds} × folds {folds})", **factors)
    else:
        product = _("runs (settings {settings} × seeds {seeds})", **factors)
    figures = [tag("div", tag("b", plan.runs), product)]
    source = _("The time is estimated once the first run has finished.")
    if seconds := times.expected(plan, queue.runs_at_once(paths.home())):
        figures.append(tag("div", tag("b", f"≈ {duration(seconds)}"), _("expected time")))
        source = _("The time is estimated from earlier runs on this data set.")
    cost = tag("div.cmp-cost", figures)
    notes = [views.note(" ".join(map(str, [*plan.notes, source])))]
    if capped:
        warning = _("Epochs are capped to keep the study short, which favours fast learners.")
        notes.append(views.note(warning, warning=True))
    names = (tag("li", swatch(at), variant.name) for at, variant in enumerate(plan.variants))
    return join(tag("div.cmp-notes", cost, tag("ul.cmp-plan", names), notes))
