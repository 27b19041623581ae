"""The picture, and below it the waterfall, the whole feature maps and the table of layers."""

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from textcnn.analysis.anatomy import Choices
from textcnn.charts import views
from textcnn.charts.anatomy import maps as anatomy_maps
from textcnn.charts.anatomy.picture import parameters_of, picture_of
from textcnn.charts.anatomy.waterfall import waterfall
from textcnn.messages import _
from textcnn.ui.anatomy import tiny
from textcnn.ui.anatomy.choices import current_choices, explain, forget, pick
from textcnn.ui.anatomy.handout import handout_button
from textcnn.ui.choices import Choice, tabs
from textcnn.ui.components import mount, show, show_html
from textcnn.ui.language import fragment
from textcnn.ui.navigation import open_filter, open_word
from textcnn.ui.sentence import require_trace, sentence_box
from textcnn.workspace.diagram import is_diagram

if TYPE_CHECKING:
    from textcnn.classifier import Classifier
    from textcnn.model.trace import Trace

WATERFALL_FILTERS = 12
_TALLEST_CHART = 560
_TAB, _EVERY, _BANK = Choice("tab", "waterfall"), Choice("every", False), Choice("bank", 0)


@fragment
def live_anatomy(classifier: "Classifier") -> None:
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key="lab-anatomy-top"
    ):
        sentence = sentence_box(classifier)
        tiny.tiny_model_buttons()
        handout_button(classifier, sentence)
    trace = require_trace(classifier, sentence)
    choices = current_choices(classifier)
    _picture(classifier, trace, choices)

    titles = {
        "waterfall": _("Waterfall"),
        "maps": _("All feature maps"),
        "layers": _("Shapes and parameters"),
    }
    if is_diagram(classifier.run):
        titles["vocabulary"] = _("How it was set")
    opened, place = tabs(titles, _TAB)
    with place:
        match opened:
            case "waterfall":
                _waterfall(trace, choices)
            case "maps":
                _feature_maps(trace, choices)
            case "layers":
                show_html(anatomy_maps.layer_table(trace, parameters_of(classifier)))
            case "vocabulary":
                tiny.show_vocabulary(classifier, sentence)


def _picture(classifier: "Classifier", trace: "Trace", choices: Choices) -> None:
    handlers: dict[str, Any] = {
        "pick": partial(pick, choices),
        "explain": explain,
        "reset": lambda _clicked: forget(),
        "filter": open_filter,
        "word": lambda position: open_word(trace.tokens[position].word),
    }
    data = picture_of(classifier, trace, choices, events=list(handlers))
    mount("anatomy", data | {"run": classifier.run.id}, key="anatomy", on=handlers)


def _waterfall(trace: "Trace", choices: Choices) -> None:
    target = choices.explained(trace)
    how = _(
        "Start at the bias and add each filter's share, its pooled activation times its output "
        "weight: the bars end exactly at the logit. Click a bar to follow that filter above."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        show_html(views.note(how))
        every = len(trace.pooled) > WATERFALL_FILTERS and st.toggle(
            _("Every filter"), **_EVERY.widget()
        )

    def follow(features: Any) -> None:
        if isinstance(features, list) and features:
            pick(choices, features[0])

    figure = waterfall(trace, target, None if every else WATERFALL_FILTERS)
    _scrolling(figure, "waterfall", follow, f"{trace.text} {target} {every}", how)


def _feature_maps(trace: "Trace", choices: Choices) -> None:
    how = _(
        "Each column is one filter's feature map, and each row a window (∅ is padding). The bars "
        "on top are what pooling keeps. Click a column to follow that filter above."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        labels = [_("Width {width}", width=bank.width) for bank in trace.banks]
        number = st.segmented_control(
            _("Filter banks"),
            range(len(labels)),
            required=True,
            format_func=labels.__getitem__,
            label_visibility="collapsed",
            **_BANK.widget(range(len(labels))),
        )
        show_html(views.note(how))
    figure = anatomy_maps.bank_heatmap(trace, trace.banks[number or 0])
    view = f"{trace.text} {number}"
    _scrolling(figure, "feature-maps", lambda point: pick(choices, int(point["x"])), view, how)


def _scrolling(figure: dict[str, Any], key: str, on_click: Any, view: str, alt: str) -> None:
    tall = figure["layout"]["height"] > _TALLEST_CHART
    with st.container(height=_TALLEST_CHART if tall else "content", border=False):
        show(figure, key=key, on_click=on_click, view=view, alt=alt)
