"""A user without a browser: it joins over HTTP and speaks Streamlit's websocket protocol."""

import json
import time
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlencode, urljoin

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE_SECONDS = 90
CRASH = "an exception"


class Student:
    """`received` holds every byte of the last step, and `errors` each exception and red box."""

    def __init__(self, url):
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False  # no proxy stands between us and loopback
        self.received, self.errors = b"", []
        self._socket, self._open = None, ExitStack()
        self._session = self._page = self._page_hash = self._query = ""
        self._elements = {}  # place -> (element, the fragment that drew it)
        self._values, self._timers = {}, {}

    def join(self, code):
        return self.http.post(self.url, {"code": code}, allow_redirects=False)

    def open(self, page="", **address):
        """As a reload does, this starts a new session."""
        self.close()
        self.http.get(f"{self.url}/_stcore/health")  # which sets the cookie that uploads need
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        connection = connect(
            f"{self.url.replace('http', 'ws', 1)}/_stcore/stream",
            origin=self.url,
            additional_headers={"Cookie": cookies},
            subprotocols=["streamlit"],
            max_size=None,
            proxy=None,
        )
        self._socket = self._open.enter_context(connection)
        self._query = urlencode(address)
        self.go_to(page)

    def go_to(self, page):
        self._page, self._page_hash, self._values = page, "", {}
        self._rerun()

    def close(self):
        self._open.close()

    @property
    def address(self):
        return dict(parse_qsl(self._query))

    def shows(self, text):
        drawn = (element.SerializeToString() for element, _ in self._elements.values())
        return any(text.encode() in each for each in drawn)

    def press(self, label):
        widget, fragment = self._find("button", lambda each: each.label == label)
        self._rerun(fragment, WidgetState(id=widget.id, trigger_value=True))

    def type(self, key, text):
        widget, fragment = self._find("text_input", lambda each: each.id.endswith(key))
        self._values[widget.id] = WidgetState(id=widget.id, string_value=text)
        self._rerun(fragment)

    def click(self, key, value):
        """On an element of `show_html(..., key=key)` whose `click` is this value."""
        widget, fragment = self._find("bidi_component", lambda each: each.id.endswith(key))
        event = json.dumps([{"event": "click", "value": value}])
        name = f"$$STREAMLIT_INTERNAL_KEY_{widget.id}__events"
        self._rerun(fragment, WidgetState(id=name, json_trigger_value=event))

    def upload(self, key, name, content):
        widget, fragment = self._find("file_uploader", lambda each: each.id.endswith(key))
        urls, response = self.send_file(name, content)
        response.raise_for_status()
        value = self._values[widget.id] = WidgetState(id=widget.id)
        value.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self._rerun(fragment)

    def send_file(self, name, content):
        asking = {"request_id": "1", "file_names": [name], "session_id": self._session}
        self._socket.send(BackMsg(file_urls_request=asking).SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        [urls] = message.file_urls_response.file_urls
        token = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        address = urljoin(self.url, urls.upload_url)
        return urls, self.http.put(address, files={"file": (name, content)}, headers=token)

    def watch(self, seconds, until=lambda: False):
        """Leave the page open, rerunning its fragments on their timers as a browser does."""
        end = time.monotonic() + seconds
        while not until():
            due = [(at, fragment) for fragment, (at, _) in self._timers.items()]
            at, fragment = min([*due, (end, "")])
            time.sleep(max(at - time.monotonic(), 0))
            if not fragment:
                return
            interval = self._timers[fragment][1]
            self._timers[fragment] = time.monotonic() + interval, interval
            self._rerun(fragment, automatic=True)

    def _find(self, kind, fits):
        for element, fragment in self._elements.values():
            if element.HasField(kind) and fits(getattr(element, kind)):
                return getattr(element, kind), fragment
        raise LookupError(f"no such {kind} on /{self._page}; errors: {self.errors}")

    def _rerun(self, fragment="", *triggers, automatic=False):
        state = {
            "page_name": self._page,
            "page_script_hash": self._page_hash,
            "query_string": self._query,
            "fragment_id": fragment,
            "is_auto_rerun": automatic,
            "widget_states": {"widgets": [*self._values.values(), *triggers]},
            "context_info": {"locale": "en-US", "url": f"{self.url}/{self._page}"},
        }
        self.received = b""
        self._socket.send(BackMsg(rerun_script=state).SerializeToString())
        while True:
            message = self._receive()
            early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            if message.HasField("script_finished") and not early:
                return

    def _receive(self):
        data = self._socket.recv(PATIENCE_SECONDS)
        self.received += data
        message = ForwardMsg.FromString(data)
        match message.WhichOneof("type"):
            case "new_session" if message.new_session.initialize.session_id:
                self._session = message.new_session.initialize.session_id
            case "navigation":
                pages = message.navigation.app_pages
                if (chosen := message.navigation.page_script_hash) != self._page_hash:
                    self._page_hash, self._values = chosen, {}
                self._page = next(e.url_pathname for e in pages if e.page_script_hash == chosen)
                self._elements, self._timers = {}, {}  # only a whole run draws the menu
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "auto_rerun":
                interval = message.auto_rerun.interval
                self._timers[message.auto_rerun.fragment_id] = time.monotonic() + interval, interval
            case "stop_auto_rerun":
                for fragment in message.stop_auto_rerun.fragment_ids:
                    self._timers.pop(fragment, None)
            case "delta" if message.delta.HasField("new_element"):
                element = message.delta.new_element
                place = tuple(message.metadata.delta_path)
                self._elements[place] = element, message.delta.fragment_id
                if element.HasField("exception"):
                    self.errors.append(CRASH)
                elif element.alert.format == Alert.ERROR:
                    self.errors.append(element.alert.body)
        return message
