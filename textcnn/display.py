"""Lets a result show itself in a notebook."""


class Displayable:
    """Its view is registered in notebook/views.py, which is imported only when a notebook asks."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        from textcnn.notebook.views import html_of

        return html_of(self)
