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
    """A `send` that holds messages back from the start of a rerun to its end."""

    def __init__(self, send: Send) -> None:
        self._send, self._sending = send, asyncio.Lock()
        self._held: list[Message] = []
        self._deadline: asyncio.Task[None] | None = None

    async def __call__(self, message: Message) -> None:
        self._held.append(message)
        content = message.get("bytes")
        if self._deadline is None:
            if content and ForwardMsg.FromString(content).HasField("new_session"):
                self._deadline = asyncio.create_task(self._release_later())
            else:
                await self._release()
        elif content in (None, _LAST_OF_A_RERUN):
            self._deadline.cancel()
            await self._release()

    async def _release_later(self) -> None:
        await asyncio.sleep(MOST_HELD_SECONDS)
        with suppress(OSError, RuntimeError):  # the tab has closed
            await self._release()

    async def _release(self) -> None:
        held, self._held, self._deadline = self._held, [], None
        async with self._sending:
            for message in held:
                await self._send(message)
