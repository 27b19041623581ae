"""The pair of buttons that hands a table over as CSV or XLSX."""

import re
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING

import streamlit as st

from textcnn.messages import UserError, _
from textcnn.ui.inert import plain
from textcnn.ui.language import translated

if TYPE_CHECKING:
    from textcnn.data.export import Sheet


def sheet_downloads(
    name: str,
    make: Callable[[], "Sheet"],
    *,
    key: str,
    as_large_as: "Sheet | None" = None,
    instead: Mapping[str, Callable[[], bytes]] = MappingProxyType({}),
) -> None:
    """`make` runs on a click. With `as_large_as`, XLSX is offered only if Excel can hold that.

    `instead` makes the whole file for a suffix, "csv" or "xlsx".
    """
    from textcnn.data import export

    too_large = None
    try:
        export.require_xlsx_size({} if as_large_as is None else as_large_as)
    except UserError as error:
        too_large = plain(error)
    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.")[:100] or "table"

    def button(label: str, suffix: str, write: Callable[["Sheet"], bytes], why: str | None) -> None:
        why = None if suffix in instead else why
        st.download_button(
            label,
            translated(instead.get(suffix, lambda: write(make()))),
            f"{stem}.{suffix}",
            key=f"{key}.{suffix}",
            help=why,
            disabled=why is not None,
            on_click="ignore",
            icon=":material/download:",
        )

    button(_("Download CSV"), "csv", export.to_csv, None)
    button(_("Download XLSX"), "xlsx", export.to_xlsx, too_large)
