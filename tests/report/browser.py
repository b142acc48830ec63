"""Drives headless Chromium over its DevTools pipe, with the events that a user's mouse and keys would make."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
# It is to reach nothing but the file that it shows. Its sandbox does not start for root.
FLAGS = [
    "--headless",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
ALARMS = ("Runtime.exceptionThrown", "Page.javascriptDialogOpening")
SHIFT = 8


class Browser:
    def __init__(self, width: int = 1280, height: int = 900) -> None:
        if PROGRAM is None:
            raise RuntimeError("Chromium was not found. Install it, or run ./build.sh test, which does.")
        self.profile = tempfile.mkdtemp()
        its_input, commands = os.pipe()
        answers, its_output = os.pipe()

        def connect() -> None:
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (its_input, its_output)]
            for number, end in enumerate(ends, start=3):
                os.dup2(end, number)

        self.process = subprocess.Popen(
            [PROGRAM, *FLAGS, f"--user-data-dir={self.profile}", "--no-startup-window"],
            preexec_fn=connect,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(its_input)
        os.close(its_output)
        self.commands, self.answers, self.unread = commands, answers, b""
        self.sent = 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.ask(f"{domain}.enable")
        self.ask("Page.setLifecycleEventsEnabled", enabled=True)
        self.resize(width, height)

    def close(self) -> None:
        os.close(self.commands)
        try:
            self.process.wait(timeout=20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.answers)
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = os.read(self.answers, 1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self.unread += more
        whole, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(whole)
        if "method" in message:
            self.events.append(message)
        is_error = message.get("method") == "Log.entryAdded" and message["params"]["entry"]["level"] == "error"
        if is_error or message.get("method") in ALARMS:
            raise AssertionError(f"the page went wrong: {message}")
        return message

    def ask(self, method: str, **parameters: object) -> Any:
        self.sent += 1
        command = {"id": self.sent, "method": method, "params": parameters} | self.session
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.sent:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def resize(self, width: int, height: int) -> None:
        self.ask("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, page: Path, fragment: str = "") -> None:
        self.events.clear()
        # Without a new query, a new fragment would not load the page again.
        loader = self.ask("Page.navigate", url=f"{page.as_uri()}?{self.sent}{fragment}")["loaderId"]
        while (loader, "load") not in [(step["loaderId"], step["name"]) for step in self.heard("Page.lifecycleEvent")]:
            self.receive()

    def heard(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def value(self, expression: str) -> Any:
        """Once all that is due has been drawn."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        answer = self.ask("Runtime.evaluate", expression=later, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def text(self, selector: str) -> str:
        return str(self.value(f"document.querySelector({selector!r}).innerText"))

    def rows(self, selector: str) -> list[list[str]]:
        """The cells of a table, without its head."""
        rows = f"[...document.querySelectorAll('{selector} tr')].slice(1)"
        return list(self.value(f"{rows}.map((row) => [...row.cells].map((cell) => cell.innerText))"))

    def point(self, selector: str, x: float, y: float) -> dict[str, float]:
        """Scrolls an element into view, and gives the place of a point in it."""
        found = f"document.querySelector({selector!r})"
        box = self.value(f"({found}.scrollIntoView({{block: 'nearest'}}), {found}.getBoundingClientRect().toJSON())")
        return {"x": box["x"] + x, "y": box["y"] + y}

    def mouse(self, kind: str, point: dict[str, float], **details: object) -> None:
        self.ask("Input.dispatchMouseEvent", type=f"mouse{kind}", **point, **details)

    def drag(self, start: dict[str, float], end: dict[str, float], modifiers: int = 0) -> None:
        for kind, point in (("Pressed", start), ("Moved", end), ("Released", end)):
            self.mouse(kind, point, button="left", clickCount=1, modifiers=modifiers)

    def click(self, selector: str, x: float = 5, y: float = 5) -> None:
        point = self.point(selector, x, y)
        self.drag(point, point)

    def tip_at(self, selector: str, x: float, y: float) -> str:
        self.mouse("Moved", self.point(selector, x, y))
        return self.text("#tip")

    def screenshot(self) -> bytes:
        return base64.b64decode(self.ask("Page.captureScreenshot")["data"])
