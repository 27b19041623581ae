"""What surrounds every page: the look, the menu, the language, presenter mode and errors."""

from functools import cache

import streamlit as st

from textcnn import paths
from textcnn.charts import theme
from textcnn.charts.markup import tag
from textcnn.messages import _
from textcnn.ui import state
from textcnn.ui.components import mount, show_html
from textcnn.ui.errors import advice_on, show_error, showing_errors
from textcnn.ui.home import wait_until_warm
from textcnn.ui.jobs import poll
from textcnn.ui.language import COOKIE, current_language, language_switch, use_session_language
from textcnn.ui.navigation import PAGES, choose_page, corner

STYLES = paths.ASSETS / "styles"
_REFUSAL = "lab.refusal"


def show_page() -> None:
    use_session_language()
    # Before the menu, which would otherwise fetch the page's icon from Google for the tab.
    st.set_page_config(page_icon=_read("icon.svg"), layout="wide", initial_sidebar_state=232)
    presenting = bool(state.current().presenter)
    name, page = choose_page(on_top=presenting)
    state.enter_page(name)

    entry = PAGES[name]
    st.set_page_config(page_title=f"{_(entry.title)} · TextCNN Lab")
    st.logo(_read("logo.svg"), icon_image=_read("icon.svg"), size="large")
    st.html(_style_sheet())
    with st.container(key="lab-shell"):
        mount("shell", _script_data(presenting), key="lab.shell")
    if not presenting:
        with st.sidebar.container(key="lab-settings", gap="xsmall"):
            language_switch()
            _presenter_button(_("Presenter mode"), "co_present", 1)

    with st.container(key="lab-header", horizontal=True, vertical_alignment="center", gap="xsmall"):
        show_html(tag("header.lab-title", tag("h1", _(entry.title)), tag("p", _(entry.question))))
        corner.set(st.container(key="lab-corner", horizontal=True, gap="xsmall", width="content"))
        if presenting:
            _presenter_button(_("Leave presenter mode"), "close_fullscreen", None)
    wait_until_warm()
    if refusal := st.session_state.pop(_REFUSAL, None):
        show_error(refusal)
    with showing_errors():
        page.run()


def recover(error: Exception) -> bool:
    """Streamlit does not run the page after a callback's error, so ask for it again."""
    if (advice := advice_on(error)) is None or _REFUSAL in st.session_state:
        return False
    st.session_state[_REFUSAL] = advice
    poll(st.empty, until=lambda: True, seconds=0.01)
    return True


def _script_data(presenting: bool) -> dict[str, object]:
    limit = _("Up to {megabytes:,} MB a file", megabytes=st.get_option("server.maxUploadSize"))
    return {
        "language": current_language(),
        "cookie": state.current().language and f"{COOKIE}={current_language()}",
        "presenter": presenting,
        "pages": list(PAGES),
        "steps": state.STEPS,
        # Streamlit's uploader speaks only English; app.css shows these in place of its own words.
        "texts": {"upload": _("Upload"), "upload-limit": limit},
    }


def _presenter_button(label: str, icon: str, presenter: int | None) -> None:
    st.button(
        label,
        icon=f":material/{icon}:",
        key="lab-presenter",
        width="stretch" if presenter else "content",
        help=None if presenter else label,
        on_click=lambda: state.remember(presenter=presenter),
    )


@cache
def _read(name: str) -> str:
    return (STYLES / name).read_text(encoding="utf-8")


@cache
def _style_sheet() -> str:
    sheets = [_read(path.name) for path in sorted(STYLES.glob("*.css"))]
    return f"<style>{theme.css_variables()}{''.join(sheets)}</style>"
