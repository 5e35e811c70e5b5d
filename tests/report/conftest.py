"""Browsers to open a report in, and the data of a report without one."""

import base64
import itertools
import json
import re
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

LIMIT_S = 120  # only keeps a failure from hanging


@pytest.fixture(scope="session")
def report_data():
    """What a report's scripts read. Its `frames` are arrays [frame, index]."""

    def read(folder):
        page = (folder / "report.html").read_text()
        data = json.loads(re.search(r'id="run">(.*?)</script>', page)[1])
        for group, length in (("frames", data), ("coverage", data["coverage"])):
            for name, each in data[group].items():
                if isinstance(each, dict):
                    flat = np.frombuffer(base64.b64decode(each["base64"]), each["kind"])
                    data[group][name] = flat.reshape(len(length["times_s"]), -1)
        return data

    return read


@pytest.fixture(scope="module")
def chromium():
    """Opens a folder's report as a Playwright page, and checks that it logs no problem."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")

    @contextmanager
    def opened(folder, width_px=1366, **options):
        size, problems = {"width": width_px, "height": 800}, []
        page = browser.new_page(offline=True, viewport=size, **options)
        page.set_default_timeout(1000 * LIMIT_S)
        page.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("http", "ws")) and problems.append(r.url))
        page.goto((folder / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        yield page
        page.close()
        assert problems == []

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path)
        yield opened


@pytest.fixture(scope="module")
def firefox(tmp_path_factory, until):
    """As `chromium`, with a `FirefoxPage`."""
    client = pytest.importorskip("websockets.sync.client")
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no firefox on PATH")

    @contextmanager
    def opened(folder, width_px=1366):
        page.set_viewport_size({"width": width_px, "height": 800})
        page.goto((folder / "report.html").as_uri())
        until(lambda: page.evaluate("document.body.dataset.ready"))
        yield page
        page.goto("about:blank")
        assert page.problems == []

    profile = tmp_path_factory.mktemp("firefox")
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        address = profile / "WebDriverBiDiServer.json"
        server = json.loads(until(lambda: address.exists() and address.read_text()))
        url = f"ws://{server['ws_host']}:{server['ws_port']}/session"
        with client.connect(url, proxy=None, open_timeout=LIMIT_S, ping_interval=None) as socket:
            page = FirefoxPage(socket)
            yield opened
    finally:
        process.terminate()
        process.wait()


class FirefoxPage:
    """A few methods of Playwright's page over WebDriver BiDi. Playwright needs its own Firefox."""

    def __init__(self, socket):
        self._socket, self._ids, self.problems = socket, itertools.count(), []
        self.mouse = self
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, expression):
        as_json = f"Promise.resolve({expression}).then(JSON.stringify)"
        target = {"context": self._context}
        done = self._send("script.evaluate", expression=as_json, target=target, awaitPromise=True)
        assert done["type"] == "success", done["exceptionDetails"]["text"]
        return json.loads(done["result"].get("value", "null"))

    def move(self, x, y):
        self._point({"type": "pointerMove", "x": round(x), "y": round(y)})

    def down(self):
        self._point({"type": "pointerDown", "button": 0})

    def up(self):
        self._point({"type": "pointerUp", "button": 0})

    def dblclick(self, x, y):
        self.move(x, y)
        self._point(*({"type": f"pointer{way}", "button": 0} for way in 2 * ("Down", "Up")))

    def _point(self, *actions):
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self._send("input.performActions", context=self._context, actions=[mouse])

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(LIMIT_S)))["type"] == "event":
            if message["params"]["level"] in ("error", "warn"):
                self.problems.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]
