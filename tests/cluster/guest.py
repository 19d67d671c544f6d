"""A QEMU guest, made from one of the roots of scripts/check-cluster. It has no route out."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Callable, Mapping, Optional, TypeVar

from harness.programs import free_port

T = TypeVar("T")
WORK = Path(os.environ["YEARWORM_GUESTS"])
ADDRESS = "10.0.2.15"

_COMMON_FILES = {
    "etc/hostname": "node\n",
    "etc/hosts": f"127.0.0.1 localhost party.localhost\n{ADDRESS} node\n",
    "etc/resolv.conf": "",
    "etc/fstab": "/dev/vda / ext4 defaults 0 0\n",
    "etc/systemd/network/only.network":
        f"[Match]\nName=eth0\n[Network]\nAddress={ADDRESS}/24\n"
        "[Route]\nDestination=10.96.0.0/12\nScope=link\n"}
_UNWANTED_UNITS = ("apt-daily.timer", "apt-daily-upgrade.timer", "dpkg-db-backup.timer",
                   "e2scrub_all.timer", "e2scrub_reap.service", "fstrim.timer", "etcd.service",
                   "haproxy.service", "postgresql.service", "systemd-networkd-wait-online.service")


def await_state(condition: Callable[[], Optional[T]], what: str, minutes: int = 30) -> T:
    """The guest's clock is slower than ours by no fixed factor, so the limit is only for a hang."""
    began = time.monotonic()
    while not (result := condition()):
        assert time.monotonic() < began + 60 * minutes, f"Gave up waiting for {what}."
        time.sleep(2)
    print(f"{time.strftime('%T')}  {what}, after {time.monotonic() - began:.0f} s", flush=True)
    return result


class Guest:
    """Boots the root `name` with `files` added. `ports` has ours for each that is forwarded."""

    def __init__(self, name: str, files: Mapping[str, str | Path], units: tuple[str, ...] = (),
                 ports: tuple[int, ...] = ()) -> None:
        self.folder = WORK / f"guest-{name}"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        subprocess.run(["ssh-keygen", "-qted25519", "-N", "", "-f", self.folder / "key"],
                       check=True)
        self._make_disk(name, {**_COMMON_FILES, **files,
                               "root/.ssh/authorized_keys": self.folder / "key.pub"}, units)
        self.ports = {port: free_port() for port in (22, *ports)}
        self._qemu = self._boot()

    def __enter__(self) -> "Guest":
        return self

    def __exit__(self, *_: object) -> None:
        self._qemu.kill()
        self._qemu.wait()
        (self.folder / "disk").unlink()

    def _make_disk(self, name: str, files: Mapping[str, str | Path],
                   units: tuple[str, ...]) -> None:
        root = self.folder / "root"
        # Hard links, so a file is unlinked before it is written.
        subprocess.run(["cp", "-al", WORK / name, root], check=True)
        for path, contents in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).unlink(missing_ok=True)
            if isinstance(contents, Path):
                os.link(contents, root / path)
            else:
                (root / path).write_text(contents)
        (root / "usr/sbin/policy-rc.d").unlink()
        for unit in _UNWANTED_UNITS:
            (root / "etc/systemd/system" / unit).symlink_to("/dev/null")
        subprocess.run(["chroot", root, "systemctl", "--root=/", "add-wants", "multi-user.target",
                        "systemd-networkd.service", *units], check=True, capture_output=True)
        subprocess.run(["mke2fs", "-qt", "ext4", "-d", root, self.folder / "disk", "12G"],
                       check=True)
        shutil.rmtree(root)

    def _boot(self) -> "subprocess.Popen[bytes]":
        system = WORK / "node"
        libraries = system / "usr/lib/x86_64-linux-gnu"
        forwards = "".join(f",hostfwd=tcp:127.0.0.1:{ours}-{ADDRESS}:{theirs}"
                           for theirs, ours in self.ports.items())
        return subprocess.Popen([
            libraries / "ld-linux-x86-64.so.2", "--library-path", libraries,
            system / "usr/bin/qemu-system-x86_64", "-L", system / "usr/share/qemu",
            "-L", system / "usr/share/seabios", "-nodefaults", "-display", "none",
            # The guest's clock counts instructions, so its time limits hold at any real speed.
            "-accel", "tcg,thread=single,tb-size=1024", "-icount", "shift=0",
            "-cpu", "Westmere", "-smp", "2", "-m", "6G", "-device", "virtio-rng-pci",
            "-kernel", *system.glob("boot/vmlinuz-*"), "-initrd", *system.glob("boot/initrd.img-*"),
            "-append", "root=/dev/vda rw console=ttyS0 net.ifnames=0 mitigations=off apparmor=0 "
                       "audit=0 nowatchdog init_on_alloc=0 cryptomgr.notests tsc=reliable",
            "-drive", f"file={self.folder}/disk,format=raw,if=virtio,cache=unsafe",
            "-nic", f"user,model=virtio-net-pci,restrict=on{forwards}",
            "-serial", f"file:{self.folder}/console.log"],
            env={"QEMU_MODULE_DIR": str(libraries / "qemu")}, stdin=subprocess.DEVNULL)

    def attempt(self, script: str) -> "subprocess.CompletedProcess[str]":
        """Runs bash commands as root, up to the first that fails."""
        assert self._qemu.poll() is None, "QEMU has stopped."
        return subprocess.run(
            ["ssh", "-F/dev/null", "-i", self.folder / "key", "-p", str(self.ports[22]),
             "-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null", "-oLogLevel=error",
             "-oConnectTimeout=30", "root@127.0.0.1", 'bash --norc -euo pipefail -c "$(cat)"'],
            input=script, text=True, capture_output=True)

    def run(self, script: str) -> str:
        done = self.attempt(script)
        assert done.returncode == 0, script + done.stdout[-5000:] + done.stderr[-5000:]
        return done.stdout
