"""The form that asks for the join code. It is plain HTML, since Streamlit is behind it."""

from contextvars import copy_context

from starlette.requests import Request
from starlette.responses import HTMLResponse

from textcnn import paths
from textcnn.charts.markup import join, tag
from textcnn.messages import LANGUAGES, Message, _, language

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
}


def join_page(request: Request, problem: Message | None = None, status: int = 200) -> HTMLResponse:
    wanted = request.query_params.get("language") or request.headers.get("accept-language", "")[:2]
    code = wanted if wanted in LANGUAGES else "en"
    return HTMLResponse(copy_context().run(_html, code, problem), status, _HEADERS)


def _html(code: str, problem: Message | None) -> str:
    language.set(code)
    about = _("This browser gets a workspace of its own, and finds it again next time.")
    parts = {
        "language": code,
        "title": join(_("Join the class")),
        "label": join(_("Type the code that your teacher shows")),
        "problem": tag("p.problem", str(problem), role="alert") if problem else "",
        "button": join(_("Join")),
        "about": join(about),
        "icon": (paths.ASSETS / "styles" / "icon.svg").read_text(encoding="utf-8"),
    }
    page = (paths.ASSETS / "join.html").read_text(encoding="utf-8")
    for name, html in parts.items():
        page = page.replace(f"{{{name}}}", html)
    return page
