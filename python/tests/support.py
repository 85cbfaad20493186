import asyncio
import http.client
import json
import socket
import subprocess
import sys
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KITS = Path(__file__).parent / "kits"
# Only a test that is broken waits this long.
PATIENCE = 120


class Service(ThreadingHTTPServer):
    """Has the parts in `parts`, and notes the path of each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.parts = {"P-1": {"id": "P-1"}, "P-2": {"id": "P-2"}}
        self.paths = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        part = self.server.parts.get(self.path.removeprefix("/parts/"))
        body = json.dumps(part or {"error": "no such part"}).encode()
        self.send_response(200 if part else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "testlab", *arguments], check=True, capture_output=True, text=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def call_mock(url):
    target = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection("127.0.0.1", target.port)
    connection.request("POST", target.path, '{"state": "ready"}', {"Content-Type": "application/json"})
    connection.getresponse().read()
    connection.close()


def on(player, wanted, action):
    player.monitor.add_callback(lambda event, payload: action(payload) if event == wanted else None)


def next_event(player, wanted):
    arrived = asyncio.get_running_loop().create_future()
    on(player, wanted, lambda payload: arrived.done() or arrived.set_result(payload))
    return asyncio.wait_for(arrived, PATIENCE)


def statuses(result):
    return {test.test_id: test.status.value for test in result.tests}
