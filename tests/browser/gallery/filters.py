import numpy as np
import plotly.graph_objects as go
import streamlit as st

from textcnn.charts import theme
from textcnn.charts.markup import plotly_text
from textcnn.ui import state
from textcnn.ui.choices import Choice, tabs
from textcnn.ui.components import show

st.text(f"filter {state.current().filter}, clicked {st.session_state.get('clicked')}")
if st.button("Grow"):
    st.session_state.points = 20

cells = {
    "type": "heatmap",
    "z": np.array([[-2, -1, 0], [0.5, 1, 2]], np.float32),
    "customdata": [["a", "b", "c"], ["d", "e", "f"]],
    "colorscale": theme.DIVERGING,
    "zmid": 0,
}
heatmap = theme.figure(cells, height=220, title={"text": plotly_text(state.current().sentence)})
show(heatmap, key="cells", on_click=lambda cell: st.session_state.update(clicked=cell))
line = go.Scatter(y=np.arange(st.session_state.get("points", 10), dtype=np.float32))
show(go.Figure(line, {"height": 220}), key="line")

picked = Choice("picked", [], list[int])
opened, place = tabs({"one": "First", "two": "Second"}, Choice("tab", "one"))
place.pills("Picked", range(3), selection_mode="multi", **picked.widget())
place.text_input("Note", **Choice("note", "").box())
place.text(f"{opened} {picked.get()}")
