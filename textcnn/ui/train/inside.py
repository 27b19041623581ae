"""A finished run's recording: phrases emerging from noise, and each layer over time."""

from typing import Any

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import join
from textcnn.charts.train import inside
from textcnn.messages import N_, _
from textcnn.runs.recording import Recording, load_recording
from textcnn.runs.run import Run
from textcnn.ui.cache import cached
from textcnn.ui.components import show, show_html
from textcnn.ui.language import fragment
from textcnn.ui.navigation import page_button

_VIEWS = {"phrases": N_("Phrases emerging"), "layers": N_("Weights and gradients")}


@fragment
def from_inside(run: Run) -> None:
    """Folded away, and read only when open."""
    folded = st.expander(
        _("Training, from inside"), icon=":material/monitoring:", key="inside", on_change="rerun"
    )
    if not folded.open:
        return
    with folded, st.container(gap="xsmall"):
        if (recording := _recording(run, run.model_version)) is None:
            missing = _(
                "This run has no recording: it was edited from another, imported without its "
                "texts, or did not train to an end. Train it again to get one."
            )
            show_html(views.note(missing))
            return
        view = st.segmented_control(
            _("View"),
            list(_VIEWS),
            default="phrases",
            format_func=lambda name: _(_VIEWS[name]),
            required=True,
            key="inside.view",
            label_visibility="collapsed",
        )
        (_phrases if view == "phrases" else _layers)(run, recording)


@cached(8)
def _recording(run: Run, version: int) -> Recording | None:
    return load_recording(run)


def _phrases(run: Run, recording: Recording) -> None:
    key = f"inside.filter.{run.id}"

    def follow(click: dict[str, Any]) -> None:
        st.session_state[key] = click["follow"]

    chosen = st.session_state.get(key, 0) % len(recording.filters)
    followed, classes = recording.filters[chosen], run.info.classes
    chips = inside.filter_chips(recording.filters, chosen, classes)
    show_html(chips, key="inside-filters", on_click=follow)
    names = list(map(inside.epoch_name, recording.epochs))
    with st.container(key="lab-inside-slider"):
        moment = st.select_slider(
            _("Drag through the epochs"),
            range(len(names)),
            format_func=names.__getitem__,
            key=f"inside.moment.{run.id}",
        )
    how = _(
        "What {filter}, which ends up speaking for “{label}”, scores highest in a sample of "
        "{texts:,} training texts. The phrases in bold are still on top at the end.",
        filter=views.filter_name(followed.feature),
        label=classes[followed.label],
        texts=recording.texts,
    )
    show_html(join(inside.phrases(recording, followed, moment), views.note(how)))
    page_button("filters", _("Open this filter"), run=run.id, filter=followed.feature)


def _layers(run: Run, recording: Recording) -> None:
    names = list(map(inside.layer_name, recording.layers))
    at = st.pills(
        _("Layer"),
        range(len(names)),
        default=min(1, len(names) - 1),
        format_func=lambda at: names[at] + "\u2060" * names[:at].count(names[at]),
        required=True,
        key=f"inside.layer.{run.id}",
        label_visibility="collapsed",
    )
    layer, view = recording.layers[at], f"{run.id} {at}"
    how = _(
        "Each ridge is a histogram of this layer's {size:,} numbers at one epoch, from the start "
        "at the top. Gradients are those of the epoch's last batch.",
        size=layer.size,
    )
    show(inside.histograms(recording, layer), key="inside-histograms", view=view, alt=how)
    show_html(views.note(how))
    how = _(
        "The grey lines are the other layers. A word that is not in the batch, or in no winning "
        "window, has a gradient of zero; so has a filter that ReLU or dropout silences."
    )
    figure = inside.courses(recording, layer, run.events()[0])
    show(figure, key="inside-courses", view=view, alt=how)
    show_html(views.note(how))
