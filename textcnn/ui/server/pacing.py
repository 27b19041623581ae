"""Gets a rerun's messages to the browser without delay, and in one piece."""

import asyncio
import gc
import socket
from contextlib import suppress

import streamlit as st
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.SessionStatus_pb2 import SessionStatus

MOST_HELD_SECONDS = 0.08  # after that, a slow rerun shows its parts as they come
_LAST_OF_A_RERUN = ForwardMsg(session_status_changed=SessionStatus()).SerializeToString()


def send_without_delay() -> None:
    """Streamlit's socket holds a small message back until the last is acknowledged, often 40 ms.

    It has no setting for this and does not hand the socket over. Connections inherit the option.
    """
    port = st.get_option("server.port")
    for each in gc.get_objects():
        if type(each) is socket.socket and each.fileno() >= 0:
            with suppress(OSError):
                if each.getsockname()[1:2] == (port,):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class WholeReruns:
    """The browser redraws the page whenever messages pause, which takes longer than the rerun."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app(scope, receive, _Holder(send) if scope["type"] == "websocket" else send)


class _Holder:
    """A `send` that holds messages back from the start of a rerun to its end.

    A new address keeps the browser busy for 10 ms, so it waits until the page is drawn.
    """

    def __init__(self, send: Send) -> None:
        self._send, self._sending = send, asyncio.Lock()
        self._held: list[Message] = []
        self._deadline: asyncio.Task[None] | None = None

    async def __call__(self, message: Message) -> None:
        if message.get("bytes") == _LAST_OF_A_RERUN:
            addresses = [each for each in self._held if _is(each, "page_info_changed")]
            page = [each for each in self._held if each not in addresses]
            self._hold(addresses)
            await self._send_all([*page, message])
        elif _is(message, "new_session"):
            self._hold([*self._held, message])
        elif self._held and "bytes" in message:
            self._held.append(message)
        else:
            self._hold([])
            await self._send_all([message])

    def _hold(self, messages: list[Message]) -> None:
        """These in place of what is held, from now until the deadline."""
        if self._deadline:
            self._deadline.cancel()
        self._held = messages
        self._deadline = asyncio.create_task(self._release_later()) if messages else None

    async def _release_later(self) -> None:
        await asyncio.sleep(MOST_HELD_SECONDS)
        held, self._held, self._deadline = self._held, [], None
        with suppress(OSError, RuntimeError):  # the tab has closed
            await self._send_all(held)

    async def _send_all(self, messages: list[Message]) -> None:
        async with self._sending:
            for message in messages:
                await self._send(message)


def _is(message: Message, kind: str) -> bool:
    return ForwardMsg.FromString(message.get("bytes", b"")).WhichOneof("type") == kind
