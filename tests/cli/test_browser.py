"""The index and its reports in headless Chromium, driven by the DevTools protocol over a pipe."""

import json
import shutil
from itertools import count
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Timer

import pytest

from stylechange.cli.main import main

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
PHONE_WIDTH = 375
TIMEOUT_SECONDS = 180


class Browser:
    """One tab of a Chromium `process` that exchanges NUL-terminated JSON on stdin and stdout."""

    def __init__(self, process):
        self.process, self.ids, self.session = process, count(1), {}
        target = self.send_command("Target.createTarget", url="about:blank")
        self.session = self.send_command("Target.attachToTarget", **target, flatten=True)
        self.send_command("Page.enable")

    def read_messages(self):
        while True:
            message = bytearray()
            while (byte := self.process.stdout.read(1)) != b"\0":
                assert byte, "Chromium exited or timed out"
                message += byte
            yield json.loads(message)

    def send_command(self, method, await_load=False, **params):
        request = {"id": next(self.ids), "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        result = None
        for message in self.read_messages():
            if message.get("id") == request["id"]:
                result = message["result"]
            await_load &= message.get("method") != "Page.loadEventFired"
            if result is not None and not await_load:
                return result

    def evaluate_script(self, expression):
        return self.send_command("Runtime.evaluate", expression=expression)["result"]["value"]

    def click_link(self, selector):
        """Click the first element that matches `selector`, and wait until its target has loaded."""
        expression = f"document.querySelector({selector!r}).click()"
        self.send_command("Runtime.evaluate", await_load=True, expression=expression)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    flags = "--headless --no-sandbox --remote-debugging-pipe --disable-background-networking"
    profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
    # Chromium reads commands from descriptor 3, and writes replies to descriptor 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", CHROMIUM, profile]
    with Popen([*command, *flags.split()], stdin=PIPE, stdout=PIPE) as process:
        watchdog = Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            yield Browser(process)
        finally:
            watchdog.cancel()
            process.terminate()


@pytest.mark.parametrize("command", [["detect"], ["compare", "--known", "known"]], ids=str)
def test_index_links_to_report_and_back(command, classroom, browser):
    Path("new/academic-essay.txt").rename("new/academic #1 é?.txt")
    assert main([*command, "new", "--html", "out"]) == 0
    viewport = {"width": PHONE_WIDTH, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.send_command("Emulation.setDeviceMetricsOverride", **viewport)
    index_url = Path("out/index.html").absolute().as_uri()
    browser.send_command("Page.navigate", await_load=True, url=index_url)
    assert browser.evaluate_script("document.documentElement.scrollWidth") == PHONE_WIDTH
    row = "document.querySelector('tr:has(a[href^=academic]) .numeric')"
    percent = browser.evaluate_script(f"{row}.innerText").strip()

    browser.click_link("a[href^=academic]")
    assert "academic #1 é?.txt" in browser.evaluate_script("document.body.innerText")
    assert percent in browser.evaluate_script("document.querySelector('.summary').innerText")
    assert browser.evaluate_script("document.documentElement.scrollWidth") == PHONE_WIDTH

    browser.click_link(".back a")
    assert browser.evaluate_script("location.href") == index_url
