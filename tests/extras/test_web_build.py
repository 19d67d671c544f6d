"""The web app's build, and the oldest browser that it is for."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from browser import PHONE
from harness.programs import ROOT, environment, read_line, wait_until
from npm_package import copy_sources
from web_party import *  # noqa: F401,F403


def test_the_lock_file_names_no_registry():
    assert '"resolved": "http' not in (ROOT / "web/package-lock.json").read_text()


@pytest.mark.parametrize("file, text, named", [
    ("sdk/typescript/src/index.ts", "new AbortController().signal.throwIfAborted();",
     "throwIfAborted"),
    ("web/src/main.ts", "console.log(structuredClone([1].at(0)));", "structuredClone"),
    ("web/src/styles/base.css", "a { height: 100dvh; }", "viewport units"),
    ("web/src/styles/base.css", "a:has(b) { color: red; }", ":has()")])
def test_the_build_refuses_what_the_oldest_browsers_lack(built_app, tmp_path, file, text, named):
    top = copy_sources(tmp_path, "web")
    (top / "web/node_modules").symlink_to(ROOT / "web/node_modules")
    with (top / file).open("a") as source:
        print(text, file=source)
    done = subprocess.run([shutil.which("node"), top / "web/build/build.js", tmp_path / "out"],
                          capture_output=True, text=True)
    assert done.returncode == 1 and named in done.stderr and not (tmp_path / "out").exists()


def test_a_tv_with_chromium_87_hosts_a_match(page, cleanup, tmp_path):
    flags = "--disable-gpu --mute-audio" + (" --no-sandbox" if os.geteuid() == 0 else "")
    tv = cleanup.enter_context(subprocess.Popen(
        [sys.executable, ROOT / "tests/extras/old_tv.py", page.server.url], bufsize=0,
        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        env=environment({"QT_QPA_PLATFORM": "offscreen", "QT_QUICK_BACKEND": "software",
                         "QTWEBENGINE_CHROMIUM_FLAGS": flags, "LANG": "C.UTF-8",
                         "HOME": str(tmp_path)})))
    cleanup.callback(tv.kill)

    def run(script):
        tv.stdin.write(f"{script}\n".encode())
        return json.loads(read_line(tv.stdout))

    def text(selector):
        return wait_until(lambda: run(f"document.querySelector('{selector}')?.innerText"),
                          what=selector)

    def press(label):
        wait_until(lambda: run(
            "[...document.querySelectorAll('button:enabled:not([aria-disabled=true])')]"
            f".filter((each) => each.innerText === '{label}').map((each) => each.click()).length"),
            what=label)

    read_line(tv.stdout)
    assert "Chrome/87." in run("navigator.userAgent")
    press("Open a lobby")
    ann = page(PHONE, f"{page.server.url}/#join={text('.code')}")
    ann.fill("[name=name]", "Ann")
    ann.press("Join")
    press("Start")
    wait_until(lambda: run("document.querySelector('audio').currentTime > 0"), what="sound")
    ann.press("or later")
    ann.press("Lock it in")
    assert "too early" in text(".spread")
    assert run("document.querySelector('.controls').getBoundingClientRect().bottom") > 680
    for label in ("More", "Finish the match", "Yes"):
        press(label)
    assert "Ann" in text(".podium")
