"""Choosing a text's labels from all the classes."""

from collections.abc import Callable, Sequence

import streamlit as st

from textcnn.analysis.corrections import Corrections
from textcnn.charts.markup import shorten
from textcnn.messages import _
from textcnn.ui.language import translated

# Stores one change to the corrections.
Change = Callable[[Callable[[Corrections], Corrections]], None]


def ask_for_labels(
    text: str,
    names: list[str],
    proposed: Sequence[int],
    multi_label: bool,
    save: Callable[[Sequence[int]], None],
) -> None:
    """Merged classes have the same name, and are offered once."""
    choices, now = list(dict.fromkeys(names)), list(dict.fromkeys(names[at] for at in proposed))

    def ask() -> None:
        st.text(shorten(text, 1500))
        if multi_label:
            chosen = st.multiselect(
                _("Its labels"), choices, now, select_all=False, placeholder=_("no label")
            )
        else:
            chosen = [st.selectbox(_("Its label"), choices, choices.index(now[0]))]
        if st.button(_("Save"), type="primary"):
            save(proposed if set(chosen) == set(now) else list(map(names.index, chosen)))
            st.rerun()

    st.dialog(_("Label this text"))(translated(ask))()
