"""Opens a page in headless Chromium, with a script that acts as its reader."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

needs_chromium = unittest.skipUnless(shutil.which("chromium"), "needs chromium")

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync --window-size=1000,800 --virtual-time-budget=10000 --dump-dom"
).split() + ["--no-sandbox"] * (os.geteuid() == 0)

# What the reader's function returns, or any error of the page, is left in the title.
WATCHER = "<script>onerror = (message, file, line) => document.title = JSON.stringify({fault: message + line})</script>"
READER = """<script>(async () => { %s })().catch(fault => ({fault: fault.stack}))
.then(seen => document.title.startsWith('{') || (document.title = JSON.stringify(seen)))</script>"""


def browse(page: Path, script: str) -> Any:
    """The script is the body of an async function, which runs once the page has loaded."""
    probed = page.with_name("probed.html")
    probed.write_text(page.read_text().replace("<h1>", WATCHER + "<h1>", 1) + READER % script)
    command = ["chromium", *FLAGS, f"--user-data-dir={page.with_name('profile')}", probed.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    title = re.search(r"<title>(\{.*?)</title>", done.stdout, re.DOTALL)
    assert title, done.stderr
    seen = json.loads(html.unescape(title[1]))
    assert "fault" not in seen, seen["fault"]
    return seen
