"""Reads the pages under docs/, so that tests run what they say."""

import re
import subprocess
from pathlib import Path

from harness.programs import ROOT, Variables, environment


def section(page: str, heading: str) -> str:
    """The text under a heading, up to the next one of the second level."""
    text = (ROOT / "docs" / page).read_text()
    found = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^## |\Z)", text, re.S | re.M)
    assert found, f"{page} has no heading {heading}."
    return found[1]


def code_blocks(page: str, heading: str, language: str = "sh") -> list[str]:
    blocks = re.findall(rf"^```{language}\n(.*?)^```", section(page, heading), re.S | re.M)
    assert blocks, f"{page} has no {language} block under {heading}."
    return blocks


def run_script(script: str, folder: Path, env: Variables) -> str:
    """Runs shell commands, of which none may fail, and returns their output."""
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, text=True,
                          env=environment(env), capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
