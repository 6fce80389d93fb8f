"""A program that follows docs/api.md."""

import contextlib
import json
import threading
import uuid

import httpx2
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.services import eventually

ENDED = ("completed", "stopped", "failed")


def api_client(url, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.Client(base_url=f"{url}/api/v1", headers=headers, trust_env=False, verify=False, timeout=30)


def open_socket(url, slug, headers, query="", **options):
    address = f"{url.replace('http', 'ws', 1)}/ws/{slug}/{query}"
    return connect(address, additional_headers=headers, proxy=None, max_size=None, close_timeout=1, **options)


class SocketClient:
    def __init__(self, url, slug, token=None, headers=None):
        self.frames = []
        self.turns = {}  # by client_id, with deltas applied
        self.close_code = None
        self._exit = contextlib.ExitStack()
        self.socket = self._exit.enter_context(open_socket(url, slug, headers or {"Authorization": f"Bearer {token}"}))
        threading.Thread(target=self._read, daemon=True).start()
        eventually(lambda: self.frames_of("ready") or self.close_code)

    def _read(self):
        with contextlib.suppress(ConnectionClosed):
            for text in self.socket:
                self._take(frame := json.loads(text))
                self.frames.append(frame)
        self.close_code = self.socket.close_code or 1006

    def _take(self, frame):
        if frame["type"] == "turn":
            self.turns[frame["turn"]["client_id"]] = dict(frame["turn"])
        elif frame["type"] in ("delta", "waiting"):
            turn = next((turn for turn in self.turns.values() if turn["id"] == frame["turn"]), None)
            if turn and frame["type"] == "waiting":
                turn["waiting"] = frame["waiting"]
            elif turn and frame["seq"] == turn["seq"] + 1:
                turn.update(seq=frame["seq"], reply=turn["reply"] + frame["text"])
            elif not turn or frame["seq"] > turn["seq"]:
                self.frame(type="sync", turn=frame["turn"])

    def frames_of(self, kind):
        return [frame for frame in self.frames if frame["type"] == kind]

    def frame(self, **frame):
        self.socket.send(json.dumps(frame))

    def send(self, text, conversation=None, client_id=None, **more):
        """Returns the client_id."""
        client_id = client_id or uuid.uuid4().hex
        self.frame(type="send", conversation=conversation, client_id=client_id, text=text, **more)
        return client_id

    def when(self, client_id, holds=lambda turn: True, seconds=15):
        """The turn, once `holds` is true of it."""
        return eventually(lambda: (turn := self.turns.get(client_id)) and holds(turn) and turn, seconds)

    def streaming(self, client_id):
        return self.when(client_id, lambda turn: turn["reply"])

    def ended(self, client_id, seconds=30):
        return self.when(client_id, lambda turn: turn["status"] in ENDED, seconds)

    def ask(self, text, conversation=None, **more):
        return self.ended(self.send(text, conversation, **more))

    def refusal(self, client_id=None):
        return eventually(lambda: next((f for f in self.frames_of("error") if f["client_id"] == client_id), None))

    def close(self):
        self._exit.close()
