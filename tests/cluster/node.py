"""Kubernetes on one guest, with DNS and local volumes, and kubectl for it."""

import json
import os
import secrets
import subprocess
from pathlib import Path
from typing import Any, Iterable

import yaml

from guest import ADDRESS, WORK, Guest, await_state

_FOLDER = "/etc/kubernetes"
_CERTIFICATE, _KEY = f"{_FOLDER}/cert.pem", f"{_FOLDER}/key.pem"
_AS_ADMIN = f"--kubeconfig={_FOLDER}/admin.json"

# Each unit's command, and the unit that it waits for.
_UNITS = {
    "store": ("etcd --data-dir=/var/lib/store --unsafe-no-fsync --log-level=error",
              "network.target"),
    "api": (f"kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address={ADDRESS} "
            "--service-cluster-ip-range=10.96.0.0/12 --service-account-issuer=check "
            f"--token-auth-file={_FOLDER}/tokens --tls-cert-file={_CERTIFICATE} "
            f"--tls-private-key-file={_KEY} --service-account-key-file={_CERTIFICATE} "
            f"--service-account-signing-key-file={_KEY} --enable-priority-and-fairness=false "
            "--kubelet-preferred-address-types=InternalIP", "store.service"),
    "api-ready": ("sh -c 'until curl -sfk -H @/etc/kubernetes/header "
                  "https://localhost:6443/readyz; do sleep 2; done'", "api.service"),
    "images": ("find /images -type f -exec ctr -n k8s.io images import {} \\;",
               "containerd.service"),
    "controllers": (f"kube-controller-manager {_AS_ADMIN} --leader-elect=false --secure-port=0 "
                    f"--root-ca-file={_CERTIFICATE} --service-account-private-key-file={_KEY} "
                    "--node-monitor-grace-period=10m", "api-ready.service"),
    "scheduler": (f"kube-scheduler {_AS_ADMIN} --leader-elect=false --secure-port=0",
                  "api-ready.service"),
    "kube-proxy": (f"kube-proxy {_AS_ADMIN} --cluster-cidr=10.244.0.0/24", "api-ready.service"),
    # With flags and no file, it asks no credentials. Its port is not forwarded.
    "kubelet": (f"kubelet {_AS_ADMIN} --node-ip={ADDRESS} --cluster-dns=10.96.0.10 --resolv-conf= "
                "--cluster-domain=cluster.local --image-gc-high-threshold=100",
                "api-ready.service images.service")}

_CONTAINERD = """version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
containerd.runtimes.runc = {runtime_type = "io.containerd.runc.v2", options = {BinaryName = "crun"}}
"""
_POD_NETWORK = {"cniVersion": "1.0.0", "name": "pods", "plugins": [{
    "type": "bridge", "isDefaultGateway": True, "hairpinMode": True,
    "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}


def _unit(name: str) -> str:
    command, after = _UNITS[name]
    once = name in ("api-ready", "images")
    return (f"[Unit]\nAfter={after}\n[Service]\nExecStart={command}\n"
            "Environment=GOMAXPROCS=1 GOGC=300\n" +
            ("Type=oneshot\nRemainAfterExit=yes\n" if once else "Restart=always\nRestartSec=3\n"))


class Node(Guest):
    """`certificate` serves the API, and is also good for yearworm.example.com."""

    def __init__(self) -> None:
        self.certificate, self.key = WORK / "cert.pem", WORK / "key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey=ec", "-pkeyopt=ec_paramgen_curve:P-256",
                        "-nodes", "-subj=/CN=node", "-keyout", self.key, "-out", self.certificate,
                        "-addext=subjectAltName=IP:127.0.0.1,IP:10.96.0.1,"
                        "DNS:yearworm.example.com"],
                       check=True, capture_output=True)
        self._token = secrets.token_hex()
        files: dict[str, str | Path] = {
            _CERTIFICATE[1:]: self.certificate, _KEY[1:]: self.key,
            "etc/kubernetes/tokens": f"{self._token},admin,1,system:masters\n",
            "etc/kubernetes/header": f"Authorization: Bearer {self._token}\n",
            "etc/kubernetes/admin.json": self._settings(6443, _CERTIFICATE),
            "etc/containerd/config.toml": _CONTAINERD,
            "etc/cni/net.d/pods.conflist": json.dumps(_POD_NETWORK),
            "etc/modules-load.d/pods.conf": "overlay\nbr_netfilter\nnf_conntrack\n",
            "etc/sysctl.d/pods.conf": "net.ipv4.ip_forward=1\n",
            "srv/first/.keep": "", "srv/second/.keep": "",
            **{f"images/{image.name}": image for image in WORK.glob("images/*")},
            **{f"etc/systemd/system/{name}.service": _unit(name) for name in _UNITS}}
        super().__init__("node", files, tuple(f"{name}.service" for name in _UNITS), (6443,))
        (self.folder / "kubeconfig").write_text(self._settings(self.ports[6443], self.certificate))
        self.variables = {"KUBECONFIG": str(self.folder / "kubeconfig"), "HOME": str(self.folder),
                          "PATH": os.environ["PATH"]}

    def _settings(self, port: int, authority: object) -> str:
        return json.dumps({
            "current-context": "node",
            "contexts": [{"name": "node", "context": {"cluster": "node", "user": "node"}}],
            "users": [{"name": "node", "user": {"token": self._token}}],
            "clusters": [{"name": "node", "cluster": {"server": f"https://127.0.0.1:{port}",
                                                      "certificate-authority": str(authority)}}]})

    def try_kubectl(self, *words: object, text: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(["kubectl", *map(str, words)], input=text, text=True,
                              capture_output=True, env=self.variables)

    def kubectl(self, *words: object, text: str = "") -> str:
        """In the namespace yearworm."""
        done = self.try_kubectl("-nyearworm", *words, text=text)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def get(self, *words: str) -> Any:
        return json.loads(self.kubectl("get", "-ojson", *words))

    def apply(self, objects: Iterable[Any]) -> None:
        done = self.try_kubectl("apply", "--validate=false", "-f-",
                                text=yaml.safe_dump_all(objects))
        assert done.returncode == 0, done.stderr

    def await_ready(self) -> None:
        await_state(lambda: " Ready " in self.try_kubectl("get", "nodes").stdout, "the node")
        self.apply(yaml.safe_load_all((Path(__file__).parent / "node.yaml").read_text()))
