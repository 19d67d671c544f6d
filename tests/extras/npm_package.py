"""Builds the TypeScript SDK's package, and installs it in a project outside the checkout."""

import json
import shutil
import subprocess

from harness.programs import ROOT


def copy_sources(top, *folders):
    """Copies the protos, the SDK and `folders` into `top`, as a new clone has them."""
    for folder in ("proto", "sdk/typescript", *folders):
        shutil.copytree(ROOT / folder, top / folder,
                        ignore=shutil.ignore_patterns("node_modules", "dist", "gen", "*.tgz"))
    return top


def npm(folder, *arguments):
    subprocess.run(["npm", "--prefer-offline", *map(str, arguments)], cwd=folder, check=True)


def packed_sdk(tmp_path_factory):
    """A copy of sdk/typescript/, in which `npm pack` has run. All tests share it."""
    top = tmp_path_factory.getbasetemp() / "packed-sdk"
    sdk = top / "sdk/typescript"
    if not top.exists():
        copy_sources(top)
        npm(sdk, "ci")
        npm(sdk, "pack", "--silent")
    return sdk


def new_project(folder, *packages):
    """An app that has `packages` installed. They are names or files."""
    (folder / "package.json").write_text(json.dumps({"type": "module", "private": True}))
    npm(folder, "install", *packages)
    return folder


def at_locked_versions(*names):
    """The packages at the versions that the web app or the SDK has locked."""
    locked = {}
    for folder in ("web", "sdk/typescript"):
        locked.update(json.loads((ROOT / folder / "package-lock.json").read_text())["packages"])
    return [f"{name}@{locked['node_modules/' + name]['version']}" for name in names]


def compile_strictly(project, *arguments):
    subprocess.run([project / "node_modules/.bin/tsc", "--strict", "--noUncheckedIndexedAccess",
                    "--target", "es2022", *arguments], cwd=project, check=True)
