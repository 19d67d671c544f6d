"""The Python SDK as a user has it: built and installed by its README's commands."""

import asyncio
import atexit
import functools
import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from harness.programs import ROOT
from manual import code_blocks, run_script

README = "../sdk/python/README.md"


@functools.cache
def home() -> Path:
    """A home folder with the README's virtual environment. The source is gone once it is built."""
    folder = Path(tempfile.mkdtemp(prefix="yearworm-sdk-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    source = folder / "source"
    for part in ("proto", "sdk/python"):
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns(".*", "dist"))
    shutil.copy(ROOT / "LICENSE", source)
    [commands] = code_blocks(README, "Install")
    run_script(commands, source, {"HOME": str(folder), "PIP_NO_INDEX": "1"})
    shutil.move(source / "sdk/python/dist", folder)
    shutil.rmtree(source)
    return folder


def python() -> Path:
    return home() / "yearworm-env/bin/python"


@functools.cache
def newest_home() -> Path:
    """Like home(), with the same wheel on conda-forge's Python, aiohttp, Protobuf and mypy."""
    folder = home() / "newest"
    folder.mkdir()
    [wheel] = home().glob("dist/*.whl")
    base = run_script("sdk/python/newest-python", ROOT,
                      {"YEARWORM_BUILD_DIR": os.environ.get("YEARWORM_BUILD_DIR")}).strip()
    run_script(f"'{base}' -m venv --system-site-packages --without-pip yearworm-env\n"
               f"yearworm-env/bin/python -m pip install --no-index '{wheel}'", folder, {})
    return folder


@functools.cache
def load() -> ModuleType:
    """The installed package, in this process.

    The name `yearworm` is taken by the harness's generated messages, so the package gets another,
    and uses those messages. Programs that python() runs use the wheel's own.
    """
    [path] = home().glob("yearworm-env/lib/*/site-packages/yearworm/__init__.py")
    api = importlib.import_module("harness.api")
    for package in ("game", "deck"):
        vars(sys.modules[f"yearworm.{package}.v1"]).update(vars(getattr(api, package)))
    spec = importlib.util.spec_from_file_location("installed_yearworm", path)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def asynchronous(test):
    """Lets pytest run a coroutine, and fails it if it hangs."""
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), 90))
    return run
