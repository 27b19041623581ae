import streamlit as st

from textcnn.ui.errors import showing_errors
from textcnn.ui.language import fragment
from textcnn.ui.models import current_run
from textcnn.ui.train.form import train_form
from textcnn.ui.train.run_list import run_list
from textcnn.ui.train.run_view import show_run


@fragment
def show_train() -> None:
    current_run()  # On a first visit, the demo's data set is the one offered.
    form, runs = st.container(key="lab-stack-train").columns([1, 2.05], gap="medium")
    with form, st.container(key="lab-train-form", gap="xsmall"), showing_errors():
        train_form()
    with runs:
        with st.container(border=True, gap="xsmall"), showing_errors():
            show_run(current_run())
        run_list()


show_train()
