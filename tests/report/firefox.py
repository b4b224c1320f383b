"""Debian's Firefox, which Playwright cannot drive, through WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(120))).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, path):
        self.send(
            "browsingContext.setViewport", context=self.context, viewport={"width": 1280, "height": 800}
        )
        self.send("browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete")
        self.value("""new Promise(function wait(done) {
            document.querySelector(".ready, .failure") ? done(0) : setTimeout(wait, 50, done);
        })""")

    def value(self, expression):
        """What an expression gives, once the page has been drawn."""
        drawn = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        code = f"(async () => {{ {drawn}; return JSON.stringify((await ({expression})) ?? null) }})()"
        result = self.send(
            "script.evaluate", expression=code, target={"context": self.context}, awaitPromise=True
        )
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])

    def click(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        self._perform("pointer", [move, *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))])

    def type(self, text):
        self._perform("key", [{"type": f"key{way}", "value": key} for key in text for way in ("Down", "Up")])

    def _perform(self, kind, actions):
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )


@contextmanager
def firefox(profile, downloads):
    """A tab of a headless Firefox of its own, which is kept off the network."""
    preferences = {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "network.dns.disabled": True,
    }
    (profile / "user.js").write_text(
        "".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()
        )
    )
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=60) as socket:
                tab = Tab(socket)
                yield tab
                assert not tab.errors
        finally:
            process.terminate()
