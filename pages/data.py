import streamlit as st

from textcnn.messages import _
from textcnn.ui import choices
from textcnn.ui.data.sources import public_list, sample_list, stored_list
from textcnn.ui.data.upload import upload_form
from textcnn.ui.data.view import show_chosen_data
from textcnn.ui.errors import showing_errors
from textcnn.ui.language import fragment


@fragment
def show_data() -> None:
    sources, view = st.container(key="lab-stack-data").columns([1, 2.05], gap="medium")
    titles = {
        "upload": _("Upload"),
        "samples": _("Samples"),
        "public": _("Public"),
        "stored": _("Stored"),
    }
    with sources:
        source, place = choices.tabs(titles, choices.Choice("tab", "upload"))
    with place, showing_errors():
        if source == "upload":
            with st.container(gap="xsmall"):
                upload_form()
        elif source == "samples":
            sample_list()
        else:
            with st.container(key="data-list"):
                public_list() if source == "public" else stored_list()
    with view, st.container(gap="xsmall", key="data-view"), showing_errors():
        show_chosen_data()


show_data()
