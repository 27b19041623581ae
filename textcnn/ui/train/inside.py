"""A finished run's recording: phrases emerging from noise, and each layer over time."""

import streamlit as st

from textcnn.charts import views
from textcnn.charts.markup import join
from textcnn.charts.train import inside
from textcnn.messages import N_, _
from textcnn.runs.recording import Recording, load_recording
from textcnn.runs.run import Run
from textcnn.ui.cache import cached
from textcnn.ui.choices import Choice
from textcnn.ui.components import show, show_html
from textcnn.ui.language import fragment
from textcnn.ui.navigation import page_button

_VIEWS = {"phrases": N_("Phrases emerging"), "layers": N_("Weights and gradients")}
_OPEN, _VIEW = Choice("open.inside", False), Choice("view", "phrases")
_FOLLOWED, _MOMENT = Choice("followed", 0, of_run=True), Choice("moment", 0, of_run=True)


@fragment
def from_inside(run: Run) -> None:
    """Folded away, and read only when open."""
    folded = st.expander(_("Training, from inside"), icon=":material/monitoring:", **_OPEN.widget())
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
            format_func=lambda name: _(_VIEWS[name]),
            required=True,
            label_visibility="collapsed",
            **_VIEW.widget(_VIEWS),
        )
        (_phrases if view == "phrases" else _layers)(run, recording)


@cached(8)
def _recording(run: Run, version: int) -> Recording | None:
    return load_recording(run)


def _phrases(run: Run, recording: Recording) -> None:
    chosen = _FOLLOWED.get(range(len(recording.filters)))
    followed, moments = recording.filters[chosen], range(len(recording.epochs))
    chips = inside.filter_chips(recording.filters, chosen)
    show_html(chips, key="inside-filters", on_click=lambda click: _FOLLOWED.set(click["follow"]))
    names = list(map(inside.epoch_name, recording.epochs))
    with st.container(key="lab-inside-slider"):
        moment = st.select_slider(
            _("Drag through the epochs"),
            moments,
            format_func=names.__getitem__,
            **_MOMENT.widget(moments),
        )
    how = _(
        "What {filter} scores highest in a sample of {texts:,} training texts. The phrases in "
        "bold are the lasting ones.",
        filter=views.filter_name(followed.feature),
        texts=recording.texts,
    )
    both = inside.phrases(recording, followed, moment, run.status.best_epoch, run.info.classes)
    show_html(join(both, views.note(how)))
    page_button("filters", _("Open this filter"), run=run.id, filter=followed.feature)


def _layers(run: Run, recording: Recording) -> None:
    names = list(map(inside.layer_name, recording.layers))
    at = st.pills(
        _("Layer"),
        range(len(names)),
        format_func=lambda at: names[at] + "\u2060" * names[:at].count(names[at]),
        required=True,
        label_visibility="collapsed",
        **Choice("layer", min(1, len(names) - 1), of_run=True).widget(range(len(names))),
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
