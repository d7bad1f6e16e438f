"""A model server on 127.0.0.1 that gives prepared replies in order."""

import json
import threading
import uuid
from collections import deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from agent_tests.apis import BY_PATH_END
from agent_tests.scenario import Reply


class Model(ThreadingHTTPServer):
    def __init__(self, replies, is_turn):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.unsent, self.is_turn, self.requests = deque(replies), is_turn, []

    def reply_to(self, request):
        self.requests.append(request)
        # Agents also ask for titles and the like, which must not use up the script.
        return self.unsent.popleft() if self.unsent and self.is_turn(request) else Reply("Shipping")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api = next((api for end, api in BY_PATH_END.items() if urlsplit(self.path).path.endswith(end)), None)
        if api is None:
            self.send_error(404)
            return
        request = json.loads(body)
        answer = api(self.server.reply_to(request), request, uuid.uuid4().hex)
        if isinstance(answer, list):
            self.respond("text/event-stream", "".join(map(server_sent, answer)).encode())
        else:
            self.respond("application/json", json.dumps(answer).encode())

    def do_GET(self):
        self.send_error(404)

    def respond(self, content_type, body):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@contextmanager
def serving(replies, is_turn):
    with Model(replies, is_turn) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
