import streamlit as st

from textcnn.charts.markup import tag
from textcnn.messages import UserError, _
from textcnn.ui import state
from textcnn.ui.components import show_html
from textcnn.ui.inert import plain
from textcnn.ui.language import fragment, translated
from textcnn.ui.navigation import open_filter

text = state.current().sentence or "nothing"
with st.container(key="inert"):
    st.markdown(plain(text))
    show_html(tag("p", text, title=text))
show_html(tag("button.lab-chip", "Open filter 7", click=7), key="link", on_click=open_filter)


def refuse():
    raise UserError("Filter {number}", number="*8*")


@fragment
def counter():
    st.button("Count", on_click=translated(lambda: st.session_state.update(said=_("Language"))))
    st.text(f"fragment: {_('Language')}, callback: {st.session_state.get('said')}")
    if st.button("Refuse in a fragment"):
        refuse()


counter()
st.button("Refuse in a callback", on_click=refuse)
if st.button("Refuse in the page"):
    refuse()
