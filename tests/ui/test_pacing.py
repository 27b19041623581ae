import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from textcnn.ui.server import pacing

MESSAGES = {
    "start": ForwardMsg(new_session={"name": "app"}),
    "running": ForwardMsg(session_status_changed={"script_is_running": True}),
    "address": ForwardMsg(page_info_changed={"query_string": "run=a"}),
    "part": ForwardMsg(delta={"new_element": {"text": {"body": "Hello"}}}),
    "end": ForwardMsg(session_status_changed={"script_is_running": False}),
}
NAMES = {message.SerializeToString(): name for name, message in MESSAGES.items()}


def arrivals(*steps, fails=False):
    """What reached the browser at each step. "wait" lets every deadline pass."""
    found = []

    async def browser(message):
        if fails:
            raise OSError
        found[-1].append(NAMES.get(message.get("bytes"), "close"))

    async def server(scope, receive, send):
        for step in steps:
            found.append([])
            if step == "wait":
                others = asyncio.all_tasks() - {asyncio.current_task()}
                await asyncio.gather(*(task for task in others if not task.cancelling()))
            elif step == "close":
                await send({"type": "websocket.close"})
            else:
                await send({"type": "websocket.send", "bytes": MESSAGES[step].SerializeToString()})

    serving = pacing.WholeReruns(server)({"type": "websocket"}, None, browser)
    with ThreadPoolExecutor() as thread:  # Playwright may be running a loop in this one
        thread.submit(asyncio.run, serving).result()
    return found


def test_a_rerun_arrives_whole_and_in_order():
    rerun = ["start", "running", "address", "part", "end"]
    assert arrivals(*rerun, "wait") == [[], [], [], [], rerun, []]


def test_a_slow_rerun_shows_its_parts_as_they_come():
    found = arrivals("start", "running", "wait", "part", "address", "end")
    assert found == [[], [], ["start", "running"], ["part"], ["address"], ["end"]]


def test_what_belongs_to_no_rerun_is_not_held():
    assert arrivals("part", "start", "close") == [["part"], [], ["start", "close"]]


def test_a_tab_that_closes_while_messages_are_held_is_no_error():
    assert arrivals("start", "wait", fails=True) == [[], []]
