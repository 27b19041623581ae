import streamlit as st

from textcnn.messages import _
from textcnn.ui.data.sources import public_list, sample_list, stored_list
from textcnn.ui.data.upload import upload_form
from textcnn.ui.data.view import show_chosen_data
from textcnn.ui.language import current_language
from textcnn.ui.shell import showing_errors

# Long lists scroll by themselves, so that what a click opens stays in sight.
LIST_HEIGHT = 580

sources, view = st.columns([1, 2.05], gap="medium")
upload, samples, public, stored = sources.tabs(
    [_("Upload"), _("Samples"), _("Public"), _("Stored")],
    key=f"data.source.{current_language()}",
    on_change="rerun",
)
# Drawn even when closed, or the uploader would forget its files.
with upload, st.container(gap="xsmall"), showing_errors():
    upload_form()
if samples.open:
    with samples:
        sample_list()
if public.open:
    with public, st.container(height=LIST_HEIGHT, border=False):
        public_list()
with view, st.container(gap="xsmall"), showing_errors():
    show_chosen_data()
if stored.open:
    with stored, st.container(height=LIST_HEIGHT, border=False):
        stored_list()  # last, since showing an upload stores it
