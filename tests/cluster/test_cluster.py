"""The manifests on a real kubelet. The tests build on each other, and all times are the guest's."""

import itertools
import json
import re
import subprocess

import pytest

from guest import await_state
from manifests import K8S, find, render, traefik_definitions, traefik_flags
from manual import code_blocks
from node import Node

TRAEFIK_ADDRESS = "10.96.0.20"
GAME_PODS = "--selector=app.kubernetes.io/name=yearworm-game"
_job_numbers = itertools.count()


def settled(node):
    """Whether every workload has all its replicas, ready and current, and no pod is leaving."""
    for each in node.get("deployments,statefulsets,pods", "-A")["items"]:
        status = each["status"]
        if each["kind"] == "Pod":
            if "deletionTimestamp" in each["metadata"]:
                return False
        elif status.get("observedGeneration") != each["metadata"]["generation"] or any(
                status.get(count, 0) != each["spec"]["replicas"]
                for count in ("replicas", "updatedReplicas", "readyReplicas")):
            return False
    return True


def await_replicas(node):
    await_state(lambda: node.get("deployment", "yearworm-game")["spec"]["replicas"] >= 2 and
                settled(node), "all pods")


@pytest.fixture(scope="module")
def node():
    with Node() as node:
        node.await_ready()
        subprocess.run([K8S / "trial/up"], env=node.variables, check=True)
        await_replicas(node)
        yield node
        print(node.try_kubectl("get", "pods", "-A").stdout)


def play_through(node, fault, seconds, by_traefik=False):
    """Runs the load Job, with `fault` in the middle. Returns the longest that a move waited."""
    job = find(render("load"), "Job", "yearworm-load")
    name = job["metadata"]["name"] = f"load-{next(_job_numbers)}"
    pod = job["spec"]["template"]["spec"]
    [load] = pod["containers"]
    load["args"] = ["--matches=10", "--players=3", "--rate=10", f"--seconds={seconds}",
                    "--warm-up-seconds=0", "--max-errors=0"]
    del load["resources"]
    if by_traefik:
        load["env"] = [{"name": "YEARWORM_SERVER", "value": "yearworm.example.com:443"},
                       {"name": "YEARWORM_TLS_CA", "value": "/tls/tls.crt"}]
        load["volumeMounts"] = [{"name": "tls", "mountPath": "/tls"}]
        pod["volumes"] = [{"name": "tls", "secret": {"secretName": "yearworm-tls"}}]
        pod["hostAliases"] = [{"ip": TRAEFIK_ADDRESS, "hostnames": ["yearworm.example.com"]}]
    node.apply([job])

    def log():
        return node.try_kubectl("-nyearworm", "logs", f"job/{name}").stdout

    def report():
        return re.search(r"^\{.*", log(), re.M)
    await_state(lambda: re.search(r"Set up 10|^\{", log(), re.M), "the load")
    assert not report(), log()
    fault()
    assert not report(), f"The load ended before the fault did.\n{log()}"
    result = json.loads(await_state(report, "the load's report")[0])
    print(result)
    assert (result["errors"], result["lost_updates"]) == (0, 0), log()
    assert result["commands"] > 5 * seconds
    return result["max_ms"] / 1000


def replace_pods(node, *which):
    node.kubectl("delete", "pod", *which)
    await_state(lambda: settled(node), "new pods")


def test_play_resumes_within_8_seconds_of_postgresqls_pod_being_deleted(node):
    assert 0.5 < play_through(node, lambda: replace_pods(node, "postgres-0"), 25) < 8


def test_all_game_pods_go_at_once_without_a_long_wait_for_them_or_for_dns(node):
    def fault():
        logs = [subprocess.Popen(["kubectl", "-nyearworm", "logs", "--follow", pod], text=True,
                                 env=node.variables, stdout=subprocess.PIPE)
                for pod in node.kubectl("get", "pods", GAME_PODS, "-oname").split()]
        replace_pods(node, GAME_PODS)
        for text in (log.communicate()[0] for log in logs):
            assert "stopped" in text and text.count("waiting for") < 3, text
    assert play_through(node, fault, 30) < 8


def test_the_router_and_traefik_go_in_front(node):
    # The trial has the services and the database already, and the other operators are absent.
    trial = {(each["kind"], each["metadata"]["name"]) for each in render("trial")}
    added = [each for each in render("outside-database")
             if (each["kind"], each["metadata"]["name"]) not in trial and
             each["kind"] not in ("Certificate", "PodMonitor", "PrometheusRule")]
    del find(added, "Deployment", "yearworm-router")["spec"]["template"]["spec"]["containers"][0][
        "resources"]
    database = node.get("statefulset", "postgres")["spec"]["template"]["spec"]["containers"][0]
    for name in ("yearworm-backup", "yearworm-restore"):
        pod = find(added, "CronJob", name)["spec"]["jobTemplate"]["spec"]["template"]["spec"]
        [container] = pod["containers"]
        container["image"] = database["image"]
        # The trial's PostgreSQL has no TLS.
        container["env"] = [each for each in container["env"] if "SSL" not in each["name"]]
    node.kubectl("patch", "secret/yearworm", '-p{"stringData": {"database-ca": "none"}}')
    node.kubectl("create", "secret", "tls", "yearworm-tls", f"--cert={node.certificate}",
                 f"--key={node.key}")
    node.apply(traefik_definitions())
    node.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=10m")
    where, labels = {"name": "traefik", "namespace": "kube-system"}, {"app": "traefik"}
    node.apply([*added, {
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": where,
        "spec": {"selector": {"matchLabels": labels}, "template": {
            "metadata": {"labels": labels},
            "spec": {"containers": [{"name": "traefik", "image": "localhost/traefik:1",
                                     "args": [*traefik_flags(":443"), "--accesslog"]}]}}}}, {
        "apiVersion": "v1", "kind": "Service", "metadata": where,
        "spec": {"clusterIP": TRAEFIK_ADDRESS, "selector": labels, "ports": [{"port": 443}]}}])
    await_replicas(node)
    page = (f"curl -sf --cacert /etc/kubernetes/cert.pem https://yearworm.example.com/ "
            f"--resolve yearworm.example.com:443:{TRAEFIK_ADDRESS}")
    assert "<html" in await_state(lambda: node.attempt(page).stdout, "the web app")


def test_behind_traefik_pods_go_one_by_one_and_all_at_once(node):
    def fault():
        replace_pods(node, *(
            node.get("pods", f"--selector=app.kubernetes.io/name=yearworm-{name}")["items"][0][
                "metadata"]["name"] for name in ("game", "deck", "router")))
        replace_pods(node, GAME_PODS)
    assert play_through(node, fault, 55, by_traefik=True) < 8


def test_behind_traefik_postgresql_restarts(node):
    assert play_through(node, lambda: replace_pods(node, "postgres-0"), 25, by_traefik=True) < 8


def test_behind_traefik_both_services_roll_over(node):
    def fault():
        node.kubectl("rollout", "restart", "deployment/yearworm-game", "deployment/yearworm-deck")
        await_state(lambda: settled(node), "the rollout")
    assert play_through(node, fault, 100, by_traefik=True) < 8


def test_the_scheduled_backup_comes_back_by_the_manuals_steps(node):
    def sql(statement, database="yearworm"):
        return node.kubectl("exec", "postgres-0", "--", "psql", "-h/tmp", "-Uyearworm", "-Atc",
                            statement, database)

    def run_job(name):
        node.kubectl("create", "job", name, f"--from=cronjob/yearworm-{name}")
        status = await_state(lambda: node.get("job", name)["status"].get("conditions"), name)
        print(node.kubectl("logs", f"job/{name}"))
        node.kubectl("delete", "job", name)
        return "Fail" not in status[0]["type"]

    moves = "SELECT count(*), sum(fingerprint) FROM game.log"
    before = sql(moves)
    assert run_job("backup")
    assert not run_job("restore"), "The database is not empty."
    stop, restore = code_blocks("operations/kubernetes.md", "Backups")
    subprocess.run(["bash", "-ec", stop], env=node.variables, check=True)
    await_state(lambda: not re.search("yearworm-(game|deck)", node.kubectl("get", "pods")),
                "the services to stop")
    sql("DROP DATABASE yearworm WITH (FORCE)", "postgres")
    sql("CREATE DATABASE yearworm", "postgres")
    subprocess.run(["bash", "-ec", restore], env=node.variables, check=True, timeout=1800)
    await_state(lambda: "2/2" in node.kubectl("get", "deployment", "yearworm-game"), "the services")
    assert sql(moves) == before and int(before.split("|")[0]) > 1000
