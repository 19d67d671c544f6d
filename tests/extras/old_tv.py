"""Chromium 87, as Debian's Qt 5 has it. Opens a URL, and answers each line of script with JSON."""

import json
import sys

from PyQt5.QtCore import QSocketNotifier, QUrl
from PyQt5.QtWebEngineWidgets import QWebEngineSettings, QWebEngineView
from PyQt5.QtWidgets import QApplication

application = QApplication(["old-tv"])
view = QWebEngineView()
view.settings().setAttribute(QWebEngineSettings.PlaybackRequiresUserGesture, False)
view.resize(1280, 720)
view.load(QUrl(sys.argv[1]))
view.show()


def answer():
    script = sys.stdin.readline()
    if not script:
        application.quit()
    view.page().runJavaScript(script, lambda result: print(json.dumps(result), flush=True))


notifier = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Read)
notifier.activated.connect(answer)
view.loadFinished.connect(lambda: print("null", flush=True))
application.exec_()
