import streamlit as st

from textcnn.ui.data_sources import choose_source
from textcnn.ui.data_view import show_chosen_data
from textcnn.ui.shell import showing_errors

sources, view = st.columns([1, 2.05], gap="medium")
with sources, st.container(gap="xsmall"), showing_errors():
    choose_source()
with view, st.container(gap="xsmall"), showing_errors():
    show_chosen_data()
