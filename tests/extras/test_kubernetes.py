"""The manifests, on a real API server, and their programs as a kubelet would run them."""

import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from harness.programs import (ADMIN_TOKEN, BIN_DIR, ROOT, SERVICE_TOKEN, environment, free_port,
                              wait_until)
from harness.service import read_metrics

K8S = ROOT / "deploy/k8s"
OPERATORS = ("postgresql.cnpg.io", "traefik.io", "cert-manager.io", "monitoring.coreos.com")


def render(overlay):
    text = subprocess.check_output(["kubectl", "kustomize", K8S / overlay])
    return list(yaml.safe_load_all(text))


def find(objects, kind, name):
    [only] = [each for each in objects if (each["kind"], each["metadata"]["name"]) == (kind, name)]
    return only


@pytest.fixture
def kubectl(spawn, tmp_path):
    """kubectl for an API server of its own, with no nodes."""
    client, peer, port = free_port(), free_port(), free_port()
    etcd = f"http://127.0.0.1:{client}"
    spawn("etcd", f"--data-dir={tmp_path}/etcd", f"--listen-client-urls={etcd}",
          f"--advertise-client-urls={etcd}", f"--listen-peer-urls=http://127.0.0.1:{peer}",
          port=client)
    key = tmp_path / "accounts.key"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (tmp_path / "tokens").write_text("tester,tester,1,system:masters\n")
    spawn("kube-apiserver", f"--etcd-servers={etcd}", f"--cert-dir={tmp_path}",
          "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}",
          "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
          f"--token-auth-file={tmp_path}/tokens", "--service-account-issuer=test",
          f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
          "--disable-admission-plugins=ServiceAccount", port=port)
    (tmp_path / "config").write_text(json.dumps({
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "users": [{"name": "test", "user": {"token": "tester"}}],
        "clusters": [{"name": "test", "cluster": {
            "server": f"https://127.0.0.1:{port}",
            "certificate-authority": f"{tmp_path}/apiserver.crt"}}]}))

    def run(*arguments, objects=(), program="kubectl"):
        return subprocess.run([program, *arguments], input=yaml.safe_dump_all(objects), text=True,
                              capture_output=True, env=environment({
                                  "KUBECONFIG": f"{tmp_path}/config", "HOME": str(tmp_path)}))
    wait_until(lambda: run("get", "--raw=/readyz").returncode == 0, 120, "the API server")
    return run


def test_an_api_server_accepts_every_overlay_at_the_restricted_level(kubectl):
    def submit(objects):
        return kubectl("create", "--dry-run=server", "--validate=strict", "--warnings-as-errors",
                       "-f-", objects=objects)

    def pod_of(workload):
        return {"apiVersion": "v1", "kind": "Pod", "metadata": workload["metadata"],
                "spec": workload["spec"]["template"]["spec"]}

    assert kubectl("apply", "-f", K8S / "base/namespace.yaml").returncode == 0
    for overlay in ("base", "trial", "production", "load"):
        built_in = [each for each in render(overlay)
                    if each["kind"] != "Namespace" and not each["apiVersion"].startswith(OPERATORS)]
        assert not [each for each in built_in if each["kind"] == "Secret"]
        # The level is enforced on pods, which no controller makes here.
        pods = [pod_of(each) for each in built_in if each["kind"] in ("Deployment", "Job")]
        done = submit(built_in + pods)
        assert done.returncode == 0, f"{overlay}: {done.stderr}"

    pod = pod_of(find(render("base"), "Deployment", "yearworm-game"))
    del pod["spec"]["securityContext"]
    assert "violates PodSecurity" in submit([pod]).stderr

    secrets = []
    for _ in range(2):
        done = kubectl("mine:2", program=K8S / "trial/up")
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
        secrets.append(kubectl("-n", "yearworm", "get", "secret/yearworm", "-oyaml").stdout)
    assert "database-url" in secrets[0] and secrets[0] == secrets[1]
    assert kubectl("-n", "yearworm", "get", "deployments", "-owide").stdout.count("mine:2") == 2


def test_production_routes_and_alerts_are_the_tested_ones():
    production = render("production")
    alerts = yaml.safe_load((ROOT / "deploy/monitoring/alerts.yaml").read_text())
    assert find(production, "PrometheusRule", "yearworm")["spec"] == alerts, "Run wrap-alerts."
    tested = yaml.safe_load((ROOT / "deploy/compose/routes.yaml").read_text())["http"]
    routes = find(production, "IngressRoute", "yearworm")["spec"]["routes"]
    for route, router in zip(routes, tested["routers"].values(), strict=True):
        assert route["match"].endswith(f" && ({router['rule']})")
        assert [each["name"] for each in route["middlewares"]] == router["middlewares"]
    for name, middleware in tested["middlewares"].items():
        assert find(production, "Middleware", name)["spec"] == middleware


class Node:
    """Runs pod templates. Each pod gets a loopback address, and keeps its manifest's ports.

    A Service's name becomes the list of the addresses that its pods can have.
    """

    def __init__(self, spawn, programs, database_url):
        self._spawn = spawn
        self._programs = programs
        self._secret = {"database-url": database_url, "service-token": SERVICE_TOKEN,
                        "admin-token": ADMIN_TOKEN}
        net = f"127.{random.randrange(1, 255)}"
        self.addresses = {name: [f"{net}.{kind}.{n}" for n in (1, 2, 3)]
                          for kind, name in enumerate(("yearworm-deck", "yearworm-game"))}

    def _variables(self, container):
        for variable in container["env"]:
            if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
                if not reference.get("optional"):
                    yield variable["name"], self._secret[reference["key"]]
                continue
            host, _, port = variable["value"].partition(":")
            pods = ",".join(f"{address}:{port}" for address in self.addresses.get(host, ()))
            scheme = "ipv4:" if host == "yearworm-deck" else ""
            yield variable["name"], scheme + pods if pods else variable["value"]

    def run(self, workload, address="", changes=None):
        spec = workload["spec"]["template"]["spec"]
        [container] = spec["containers"]
        arguments = [argument.replace("0.0.0.0", address) for argument in container["args"]]
        arguments = [(changes or {}).get(each.partition("=")[0], each) for each in arguments]
        uid = spec["securityContext"]["runAsUser"]
        account = {"user": uid, "group": uid, "extra_groups": []} if os.geteuid() == 0 else {}
        pod = self._spawn(self._programs / container["command"][0], *container["command"][1:],
                          *arguments, cwd="/", **account,
                          env={"HOME": "/nonexistent", **dict(self._variables(container))})
        pod.address, pod.container = address, container
        return pod


def passes(pod, probe):
    check = pod.container[probe]["grpc"]
    done = subprocess.run(
        ["grpcurl", "-plaintext", "-connect-timeout", "1", "-d",
         json.dumps({"service": check.get("service", "")}), f"{pod.address}:{check['port']}",
         "grpc.health.v1.Health/Check"], capture_output=True, text=True)
    return '"SERVING"' in done.stdout


def moves_made(pod):
    [port] = [each["containerPort"] for each in pod.container["ports"] if each["name"] == "metrics"]
    samples = read_metrics(f"http://{pod.address}:{port}/metrics")
    return sum(value for name, value in samples.items() if "game_moves_total" in name)


@pytest.fixture
def programs():
    """A copy that any user may run, wherever the checkout is."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        for name in ("yearworm", "yearworm-deck", "yearworm-game"):
            shutil.copy(BIN_DIR / name, folder)
        yield Path(folder)


def test_the_manifests_programs_pass_their_probes_and_roll_over_without_a_failed_move(
        programs, start_postgres, spawn):
    database = start_postgres()
    node = Node(spawn, programs, database.url)
    trial = render("trial")
    deployments = {name: find(trial, "Deployment", name) for name in node.addresses}

    database.stop()
    pods = [(name, node.run(deployments[name], address))
            for name, addresses in node.addresses.items() for address in addresses[:2]]
    for _, pod in pods:
        wait_until(lambda: passes(pod, "livenessProbe"), what="liveness without a database")
        assert not passes(pod, "readinessProbe")
    database.start()
    for _, pod in pods:
        wait_until(lambda: passes(pod, "readinessProbe"), what="readiness")

    # A short, light run of the Job. Its latency limit is for a cluster, not for a shared machine.
    load = node.run(find(render("load"), "Job", "yearworm-load"), changes={
        "--matches": "--matches=20", "--rate": "--rate=40", "--seconds": "--seconds=45",
        "--max-p99-ms": "--max-p99-ms=30000"})
    wait_until(lambda: moves_made(pods[-1][1]) + moves_made(pods[-2][1]), what="the first move")
    spare = {name: addresses[2] for name, addresses in node.addresses.items()}
    for name, old in pods:
        new = node.run(deployments[name], spare[name])
        wait_until(lambda: passes(new, "readinessProbe"), what="a new replica")
        old.terminate()
        grace = deployments[name]["spec"]["template"]["spec"]["terminationGracePeriodSeconds"]
        assert old.wait(grace) == 0
        spare[name] = old.address
    assert load.poll() is None, "The load ended before the rollout did."

    assert load.wait(120) == 0, load.output()
    report = json.loads([line for line in load.output().splitlines() if line[:1] == "{"][-1])
    assert (int(report["errors"]), int(report["lost_updates"])) == (0, 0)
    assert report["commands_per_second"] > 30
