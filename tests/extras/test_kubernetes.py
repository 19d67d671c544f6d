"""The manifests, on a real API server, and their programs as a kubelet would run them."""

import base64
import copy
import http.client
import json
import os
import random
import re
import shutil
import socket
import ssl
import struct
import subprocess
import tempfile
import urllib.parse
from pathlib import Path

import pytest
import yaml

from harness.postgres import program, query
from harness.programs import (ADMIN_TOKEN, BIN_DIR, ROOT, SERVICE_TOKEN, environment, free_port,
                              wait_until)
from harness.service import read_metrics
from manifests import K8S, find, render, traefik_definitions, traefik_flags
from manual import code_blocks, run_script

OPERATORS = ("postgresql.cnpg.io", "traefik.io", "cert-manager.io", "monitoring.coreos.com")


def make_certificate(folder, name):
    """A certificate for 127.0.0.1 that is its own authority. Returns its file and its key's."""
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey=ec", "-pkeyopt=ec_paramgen_curve:P-256",
                    "-nodes", f"-subj=/CN={name}", "-addext=subjectAltName=IP:127.0.0.1",
                    "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key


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
                "spec": workload["spec"].get("jobTemplate", workload)["spec"]["template"]["spec"]}

    assert kubectl("apply", "-f", K8S / "base/namespace.yaml").returncode == 0
    for overlay in ("base", "trial", "production", "outside-database", "load"):
        built_in = [each for each in render(overlay)
                    if each["kind"] != "Namespace" and not each["apiVersion"].startswith(OPERATORS)]
        assert not [each for each in built_in if each["kind"] == "Secret"]
        # The level is enforced on pods, which no controller makes here.
        pods = [pod_of(each) for each in built_in
                if each["kind"] in ("Deployment", "Job", "CronJob")]
        done = submit(built_in + pods)
        assert done.returncode == 0, f"{overlay}: {done.stderr}"

    pod = pod_of(find(render("base"), "Deployment", "yearworm-game"))
    del pod["spec"]["securityContext"]
    assert "violates PodSecurity" in submit([pod]).stderr

    headless = kubectl("-n", "yearworm", "create", "service", "clusterip", "postgres",
                       "--clusterip=None")
    assert headless.returncode == 0, headless.stderr
    secrets = []
    for _ in range(2):
        done = kubectl("mine:2", program=K8S / "trial/up")
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
        secrets.append(kubectl("-n", "yearworm", "get", "secret/yearworm", "-oyaml").stdout)
    assert "database-url" in secrets[0] and secrets[0] == secrets[1]
    assert kubectl("-n", "yearworm", "get", "deployments", "-owide").stdout.count("mine:2") == 2
    assert "10.0.0." in kubectl("-n", "yearworm", "get", "service/postgres").stdout


def test_production_routes_and_alerts_are_the_tested_ones():
    production = render("production")
    alerts = yaml.safe_load((ROOT / "deploy/monitoring/alerts.yaml").read_text())
    assert find(production, "PrometheusRule", "yearworm")["spec"] == alerts, "Run wrap-alerts."
    tested = yaml.safe_load((ROOT / "deploy/compose/routes.yaml").read_text())["http"]
    routes = find(production, "IngressRoute", "yearworm")["spec"]["routes"]
    for route, router in zip(routes, tested["routers"].values(), strict=True):
        assert route["match"] == f"Host(`yearworm.example.com`) && {router['rule']}"
        assert ([each["name"] for each in route.get("middlewares", [])] ==
                router.get("middlewares", []))
        [target] = route["services"]
        ports = find(production, "Service", target["name"])["spec"]["ports"]
        [port] = [each["port"] for each in ports if each["name"] == target["port"]]
        url = f"{target['scheme']}://{target['name'].removeprefix('yearworm-')}:{port}"
        assert tested["services"][router["service"]]["loadBalancer"]["servers"] == [{"url": url}]
        assert target["name"] != "yearworm-deck" or "from-outside" in router["middlewares"]
        [opening] = find(production, "NetworkPolicy", "from-traefik")["spec"]["ingress"]
        assert {"port": target["port"]} in opening["ports"]
    for name, middleware in tested["middlewares"].items():
        assert find(production, "Middleware", name)["spec"] == middleware


@pytest.mark.parametrize("name", ["yearworm-game", "yearworm-deck"])
def test_both_services_get_the_apps_keys_if_the_secret_has_them(name):
    deployment = find(render("production"), "Deployment", name)
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    sources = {each["name"]: each.get("valueFrom") for each in container["env"]}
    for variable, key in (("YEARWORM_APP_KEYS", "app-keys"),
                          ("YEARWORM_PUBLIC_APP_KEYS", "public-app-keys")):
        assert sources[variable] == {
            "secretKeyRef": {"name": "yearworm", "key": key, "optional": True}}


def settings_of(deployment):
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    return {each["name"]: each.get("value") for each in container["env"]}


@pytest.mark.parametrize("service", ["game", "deck"])
def test_one_caller_cannot_take_all_of_traefiks_connections_to_a_replica(service):
    production = render("production")
    settings = settings_of(find(production, "Deployment", f"yearworm-{service}"))
    for_traefik = int(settings["YEARWORM_MAX_HTTP_CONNECTIONS"]) * 3 // 4
    limit = find(production, "Middleware", f"{service}-connections")["spec"]["inFlightReq"]
    assert limit["amount"] == for_traefik // 3
    compose = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"][service]
    for name in ("YEARWORM_HTTP_LISTEN", "YEARWORM_MAX_HTTP_CONNECTIONS"):
        assert compose["environment"][name] == settings[name]


def test_the_custom_resources_fit_their_operators_schemas(schema_checkers):
    def faults(resources):
        return subprocess.check_output(["node", schema_checkers / "check.js"],
                                       input=json.dumps(resources), text=True).splitlines()

    custom = [each for each in render("production") if each["apiVersion"].startswith(OPERATORS)]
    # The packaged schema is older than CloudNativePG 1.28, which added this field.
    assert find(custom, "Cluster", "yearworm-db")["spec"]["postgresql"]["synchronous"].pop(
        "failoverQuorum") is True
    assert faults(custom) == []

    # The checker does notice, in each kind, a field that is misspelt or of the wrong type.
    misspelt, mistyped = copy.deepcopy(custom), copy.deepcopy(custom)
    for each in misspelt:
        each["spec"]["colour"] = "red"
    for each in mistyped:
        each["spec"][next(iter(each["spec"]))] = True
    assert faults(misspelt) == [f"{each['kind']}: spec.colour is unknown" for each in custom]
    assert len(faults(mistyped)) == len(custom)


def test_kube_prometheus_stack_selects_the_monitor_and_the_rules():
    for kind in ("PodMonitor", "PrometheusRule"):
        metadata = find(render("production"), kind, "yearworm")["metadata"]
        assert metadata.get("labels") == {"release": "kube-prometheus-stack"}


def test_the_game_service_reaches_the_deck_service_by_a_name_that_always_resolves():
    base = render("base")
    target = settings_of(find(base, "Deployment", "yearworm-game"))["YEARWORM_DECK_SERVER"]
    service = find(base, "Service", target.partition(":")[0])["spec"]
    assert service["selector"] == {"app.kubernetes.io/name": "yearworm-deck"}
    assert service.get("clusterIP") != "None"


def stream_limit(port, tls):
    """MAX_CONCURRENT_STREAMS, from the SETTINGS frame with which an HTTP/2 server begins."""
    tls.set_alpn_protocols(["h2"])
    with tls.wrap_socket(socket.create_connection(("127.0.0.1", port), 30),
                         server_hostname="yearworm.example.com") as connection:
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        frames = connection.makefile("rb")
        length = int.from_bytes(frames.read(9)[:3], "big")
        return dict(struct.iter_unpack(">HI", frames.read(length)))[3]


def test_traefik_with_the_chart_values_takes_many_streams_and_says_503_while_no_pod_is_ready(
        kubectl, spawn, tmp_path):
    certificate, key = make_certificate(tmp_path, "ingress")
    routes = [each for each in render("production")
              if each["kind"] in ("Namespace", "Service", "IngressRoute", "Middleware")]
    [upgrade] = code_blocks("operations/upgrades.md", "Upgrades")
    [all_but_the_routes] = re.findall(r"--selector '(.*)'", upgrade)
    for done in (kubectl("create", "-f-", objects=traefik_definitions()),
                 kubectl("wait", "--for=condition=Established", "crd", "--all"),
                 kubectl("apply", f"--selector={all_but_the_routes}", "-f-", objects=routes),
                 kubectl("-n", "yearworm", "create", "secret", "tls", "yearworm-tls",
                         f"--cert={certificate}", f"--key={key}")):
        assert done.returncode == 0, done.stderr
    rest = kubectl("apply", "-f-", objects=routes).stdout
    assert re.findall(r"(.*) created", rest) == ["ingressroute.traefik.io/yearworm"]

    values = yaml.safe_load((K8S / "traefik-values.yaml").read_text())
    assert values["service"]["spec"]["externalTrafficPolicy"] == "Local"
    port = free_port()
    spawn("traefik", *traefik_flags(f"127.0.0.1:{port}"),
          env={"KUBECONFIG": f"{tmp_path}/config"}, port=port)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE

    def status(method, content_type="application/grpc"):
        connection = http.client.HTTPSConnection("127.0.0.1", port, timeout=30, context=tls)
        try:
            connection.connect()
        except OSError:
            return None  # Traefik listens before it can speak TLS.
        connection.request("POST", f"/yearworm.{method}",
                           headers={"Host": "yearworm.example.com", "Content-Type": content_type})
        with connection.getresponse() as response:
            return response.status

    wait_until(lambda: status("game.v1.GameService/GetMatch") == 503, what="the route")
    for content_type in ("application/grpc", "application/json"):
        assert status("game.v1.GameService/GetMatch", content_type) == 503
        assert status("deck.v1.DeckService/GetDeck", content_type) == 503
        assert status("deck.v1.DeckService/ImportDeck", content_type) == 503
        assert status("deck.v1.DeckService/ResolvePreview", content_type) == 404
        assert status("game.v1.AdminService/ListMatches", content_type) == 404
        assert status("deck.v1.DeckService/Deal", content_type) == 404
    assert stream_limit(port, tls) == 10_000


class Node:
    """Runs pod templates. Each pod gets a loopback address, and keeps its manifest's ports.

    A Service's name becomes the list of the addresses that its pods can have.
    """

    def __init__(self, spawn, programs, secret):
        self._spawn = spawn
        self._programs = programs
        self.secret = {"service-token": SERVICE_TOKEN, "admin-token": ADMIN_TOKEN, **secret}
        net = f"127.{random.randrange(1, 255)}"
        self.addresses = {name: [f"{net}.{kind}.{n}" for n in (1, 2, 3)]
                          for kind, name in enumerate(("yearworm-deck", "yearworm-game"))}

    def _mount_volumes(self, spec):
        """Returns, for each path in the container, the file that stands for it."""
        volumes = {each["name"]: each["secret"] for each in spec.get("volumes", ())}
        files = {}
        for mount in spec["containers"][0].get("volumeMounts", ()):
            assert volumes[mount["name"]]["secretName"] == "yearworm"
            for item in volumes[mount["name"]]["items"]:
                file = self._programs / f"{item['key']}-{random.getrandbits(64)}"
                file.write_text(self.secret[item["key"]])
                file.chmod(0o644)
                files[f"{mount['mountPath']}/{item['path']}"] = str(file)
        return files

    def _variables(self, spec):
        files = self._mount_volumes(spec)
        for variable in spec["containers"][0]["env"]:
            if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
                if reference["key"] in self.secret or not reference.get("optional"):
                    yield variable["name"], self.secret[reference["key"]]
                continue
            value = files.get(variable["value"], variable["value"])
            host, _, port = value.partition(":")
            host = host.removesuffix("-internal")
            pods = ",".join(f"{address}:{port}" for address in self.addresses.get(host, ()))
            scheme = "ipv4:" if host == "yearworm-deck" else ""
            yield variable["name"], scheme + pods if pods else value

    def run(self, workload, address="", changes=None):
        spec = workload["spec"]["template"]["spec"]
        [container] = spec["containers"]
        arguments = [argument.replace("0.0.0.0", address) for argument in container["args"]]
        arguments = [(changes or {}).get(each.partition("=")[0], each) for each in arguments]
        variables = {name: value.replace("0.0.0.0", address)
                     for name, value in self._variables(spec)}
        uid = spec["securityContext"]["runAsUser"]
        account = {"user": uid, "group": uid, "extra_groups": []} if os.geteuid() == 0 else {}
        pod = self._spawn(self._programs / container["command"][0], *container["command"][1:],
                          *arguments, cwd="/", **account,
                          env={"HOME": "/nonexistent", **variables})
        pod.address, pod.container = address, container
        return pod


def passes(pod, probe):
    check = pod.container[probe]["grpc"]
    done = subprocess.run(
        ["grpcurl", "-plaintext", "-connect-timeout", "1", "-d",
         json.dumps({"service": check.get("service", "")}), f"{pod.address}:{check['port']}",
         "grpc.health.v1.Health/Check"], capture_output=True, text=True)
    return '"SERVING"' in done.stdout


def address_of(pod, port_name):
    [port] = [each["containerPort"] for each in pod.container["ports"] if each["name"] == port_name]
    return f"{pod.address}:{port}"


def answers_any_web_page(pod):
    connection = http.client.HTTPConnection(address_of(pod, "http"), timeout=30)
    connection.request("GET", "/ready", headers={"Origin": "https://app.test"})
    with connection.getresponse() as response:
        return response.status == 200


def moves_made(pod):
    samples = read_metrics(f"http://{address_of(pod, 'metrics')}/metrics")
    return sum(value for name, value in samples.items() if "game_moves_total" in name)


@pytest.fixture
def programs():
    """A copy that any user may run, wherever the checkout is."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        for name in ("yearworm", "yearworm-deck", "yearworm-game", "yearworm-load"):
            shutil.copy(BIN_DIR / name, folder)
        yield Path(folder)


def test_the_manifests_programs_pass_their_probes_and_roll_over_without_a_failed_move(
        programs, start_postgres, spawn):
    database = start_postgres()
    node = Node(spawn, programs, {"database-url": database.url})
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
        assert answers_any_web_page(pod)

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


def documented_secret(block, folder, variables):
    """The Secret that a block of "An outside PostgreSQL" makes."""
    only_the_secret = """kubectl() {
      if [[ $* == *"create secret"* ]]; then command kubectl "$@" --dry-run=client -ojson; fi
    }
    """
    made = json.loads(run_script(only_the_secret + block, folder, variables))
    return {key: base64.b64decode(value).decode() for key, value in made["data"].items()}


@pytest.mark.parametrize("pooled", [False, True])
def test_the_manuals_outside_database_is_reached_by_verified_tls(
        pooled, programs, start_postgres, spawn, new_cli, tmp_path):
    database = start_postgres()
    database.query("CREATE DATABASE yearworm")
    certificate, key = make_certificate(database.folder, "database")
    owner = database.data.owner()
    for file in (certificate, key):
        shutil.chown(file, owner)
    database.settings.update(ssl="on", ssl_cert_file=certificate, ssl_key_file=key)
    database.restart()
    url = database.url_of("yearworm")
    shutil.copy(certificate, tmp_path / "ca.crt")
    [block] = code_blocks("operations/kubernetes.md", "An outside PostgreSQL")
    secret = documented_secret(block, tmp_path, {"DATABASE_URL": url})
    if pooled:
        port = free_port()
        (database.folder / "userlist.txt").write_text('"yearworm" "secret"\n')
        (database.folder / "pgbouncer.ini").write_text(
            code_blocks("operations/database.md", "PgBouncer", "ini")[0]
            .replace("host=db port=5432", f"host=127.0.0.1 port={database.port}")
            .replace("6432", str(port)).replace("/etc/pgbouncer", str(database.folder)) +
            "client_tls_sslmode = require\n"
            f"client_tls_cert_file = {certificate}\nclient_tls_key_file = {key}\n")
        spawn("/usr/sbin/pgbouncer", *([f"--user={owner}"] if os.geteuid() == 0 else []),
              database.folder / "pgbouncer.ini", port=port)
        secret.update({"database-url": f"postgresql://yearworm:secret@127.0.0.1:{port}/yearworm",
                       "database-pooled": "true", "database-listen-url": url})

    overlay = render("outside-database")
    assert not [each for each in overlay if each["metadata"]["name"] == "yearworm-db"]
    node = Node(spawn, programs, secret)
    deck, game = (node.run(find(overlay, "Deployment", name), addresses[0])
                  for name, addresses in node.addresses.items())
    for pod in (deck, game):
        wait_until(lambda: passes(pod, "readinessProbe"), what="readiness")
    cli = new_cli({"YEARWORM_SERVER": f"{game.address}:7410"})
    cli.run("match", "start", cli.json("match", "create", "--players", "Ann")["match_id"])

    # A replica that trusts another authority hangs up on the same server.
    node.secret["database-ca"] = make_certificate(tmp_path, "stranger")[0].read_text()
    node.secret["database-url"] = url
    doubter = node.run(find(overlay, "Deployment", "yearworm-deck"),
                       node.addresses["yearworm-deck"][1])
    wait_until(lambda: "unknown ca" in database.log(), what="the certificate to be refused")
    assert not passes(doubter, "readinessProbe")


@pytest.mark.parametrize("spelling", ["yearworm:{password}@{server}",
                                      "yearworm@{server}?password={password}&connect_timeout=9",
                                      "yearworm@{server}?connect_timeout=9&password={password}"])
def test_the_backup_jobs_keep_the_password_off_their_command_lines(
        spelling, start_postgres, start_stack, new_cli, tmp_path):
    database, password = start_postgres(), r"hush @:/%41\n&ü$x"
    source, target = database.create_database(), database.create_database()
    kept = new_cli(start_stack(source).client_env).json("match", "create")["match_id"]
    database.query("ALTER ROLE yearworm PASSWORD %s", [password])
    rules = database.data / "pg_hba.conf"
    trusting = rules.read_text()
    rules.write_text("host postgres all all trust\nhost all all all scram-sha-256\n")
    database.restart()
    for tool in ("pg_dump", "pg_restore", "psql"):
        (tmp_path / tool).write_text(
            f'#!/bin/sh\necho "$@" >>{tmp_path}/commands\nexec {program(tool)} "$@"\n')
        (tmp_path / tool).chmod(0o755)

    for job, url in (("yearworm-backup", source), ("yearworm-restore", target)):
        pod = find(render("production"), "CronJob", job)["spec"]["jobTemplate"]["spec"]["template"]
        [container] = pod["spec"]["containers"]
        command = [each.replace("/backups", f"{tmp_path}/backups")
                   .replace("/scripts", f"{K8S}/production")
                   for each in container["command"] + container["args"]]
        subprocess.run(command, check=True, env={
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "DATABASE_URL": "postgresql://" + spelling.format(
                password=urllib.parse.quote(password, safe=""), server=url.split("@")[1])})
    commands = (tmp_path / "commands").read_text()
    assert commands.count("--dbname=postgresql://") == 3 and "hush" not in commands
    rules.write_text(trusting)
    database.restart()
    assert query(target, "SELECT match_id::text FROM game.matches") == [(kept,)]


def test_the_network_policy_lets_the_services_out_to_postgresql_and_pgbouncer():
    egress = find(render("base"), "NetworkPolicy", "yearworm")["spec"]["egress"]
    anywhere = [port["port"] for rule in egress if "to" not in rule for port in rule["ports"]
                if port["protocol"] == "TCP"]
    assert {5432, 6432} <= set(anywhere)
