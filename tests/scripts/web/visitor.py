"""Starts `fabula preview` on the folder `game`, edits that, and prints what a page would be told."""

import http.client
import json
import os
import re
import subprocess
from pathlib import Path

from page import Page

server = subprocess.Popen([Path(__file__).with_name("with-runtime"), "preview", "game", "--port", "0"],
                          stdout=subprocess.PIPE, text=True)


def get(path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", "/" + path, headers=headers)
    return connection.getresponse()


def save(path, text):
    """As editors do: all at once."""
    Path("draft").write_text(text)
    os.replace("draft", path)


def news(events):
    while not (line := events.readline()).startswith(b"data: "):
        assert line, "the events have ended"
    return json.loads(line[6:])


try:
    port = int(re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())[1])
    first = Page(get("").read().decode()).game
    print("at first:", first["errors"].splitlines()[0])
    events = get(first["preview"])
    get(first["preview"]).close()

    save("game/a.adv", 'log("mended")')
    mended = news(events)
    print("mended:", "module" in mended, get(mended["files"]["a.svg"]).read())
    print("a page that missed it:", news(get(first["preview"])) == mended)

    save("game/a.svg", "<svg></svg>")
    picture = news(events)["files"]["a.svg"]
    print("redrawn:", get(picture).getheader("Content-Type"), get(picture).read())

    save("game/b.adv", "log(")
    print("broken:", news(events)["errors"].split(": ")[0], get(picture).status)

    print("sources:", [get(path).status for path in ("a.adv", "game/a.adv", "assets/../fabula.json", "a.svg")])
    print("by name:", get("", Host=f"localhost:{port}").status, get("", Host="elsewhere.invalid").status)
    second = subprocess.run([*server.args[:-1], str(port)], capture_output=True, text=True)
    print("a second:", second.returncode, "choose another --port" in second.stderr)
finally:
    server.terminate()
print("stopped:", server.wait())
