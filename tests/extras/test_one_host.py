"""The Compose file, its proxy, and PgBouncer as the operations page sets it up."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.parse
from pathlib import Path

import pytest

from harness.programs import ROOT, free_port, wait_until
from manual import code_blocks, run_script


@pytest.fixture
def compose(tmp_path):
    """The services, as Compose reads them once the manual's first step is done."""
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy",
                    ignore=shutil.ignore_patterns(".env", "backups"))
    read = functools.partial(
        subprocess.run, ["docker-compose", "--profile=monitoring", "config", "--format=json"],
        cwd=tmp_path / "deploy", capture_output=True)
    assert read().returncode != 0
    run_script(code_blocks("operations/compose.md", "Start it")[0], tmp_path, {})
    with open(tmp_path / "deploy/.env", "a") as settings:
        settings.write("YEARWORM_RETENTION_SECONDS=60\n")
    return json.loads(read(check=True).stdout)["services"]


def test_compose_opens_only_the_proxy_bounds_every_log_and_passes_settings_on(compose):
    assert {(name, port["published"]) for name, service in compose.items()
            for port in service.get("ports", ()) if port.get("host_ip") != "127.0.0.1"} == {
        ("proxy", "80"), ("proxy", "443")}
    assert all(service["logging"]["options"]["max-size"] for service in compose.values())
    assert compose["game"]["environment"]["YEARWORM_RETENTION_SECONDS"] == "60"
    assert compose["deck"]["environment"]["YEARWORM_CLIP_URL"] == "https://party.example.com"


def test_every_image_has_an_exact_version():
    text = "".join(path.read_text() for path in (ROOT / "deploy").rglob("*.yaml"))
    images = re.findall(r"^[ -]*image(?:Name)?: ([^{\s]+)", text, re.M)
    images += re.findall(r"^FROM (\S+) AS", (ROOT / "deploy/Dockerfile").read_text(), re.M)
    assert len(images) > 10
    exact = r"(postgres(ql)?|debian):\d+\.\d+-|:v?\d+\.\d+\.\d+$"
    assert [image for image in images if not re.search(exact, image)] == []


def test_with_a_domain_the_proxy_serves_tls_and_sends_plain_requests_there(compose, stack, spawn,
                                                                           tmp_path):
    secure, plain = free_port(), free_port()
    routes = (ROOT / "deploy/compose/routes.yaml").read_text()
    (tmp_path / "routes.yaml").write_text(routes.replace("http://router:7412", stack.game.http_url))
    authority = f"https://127.0.0.1:{free_port()}/directory"
    proxy = spawn("traefik", port=secure, env={
        **compose["proxy"]["environment"],
        "TRAEFIK_ENTRYPOINTS_API_ADDRESS": f"127.0.0.1:{secure}",
        "TRAEFIK_ENTRYPOINTS_PLAIN_ADDRESS": f"127.0.0.1:{plain}",
        "TRAEFIK_PROVIDERS_FILE_FILENAME": str(tmp_path / "routes.yaml"),
        "TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_STORAGE": str(tmp_path / "acme.json"),
        "TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_CASERVER": authority})
    # No authority answers, so Traefik goes on with a certificate of its own.
    wait_until(lambda: re.search("ACME certificate.*party.example.com", proxy.output()),
               what="Traefik to ask for the domain's certificate")

    def curl(*arguments):
        return subprocess.check_output(["curl", "-sk", "--noproxy", "*", *arguments], text=True)
    assert "accessToken" in curl("--json", "{}", f"https://127.0.0.1:{secure}"
                                 "/yearworm.game.v1.GameService/CreateMatch")
    assert curl("-o/dev/null", "-w%{redirect_url}", "-HHost: party.example.com",
                f"http://127.0.0.1:{plain}/") == "https://party.example.com/"


def test_the_backup_container_takes_a_backup_that_the_manuals_steps_restore(
        compose, start_postgres, start_stack, new_cli, spawn, tmp_path):
    database = start_postgres()
    database.query("CREATE DATABASE yearworm")
    url = database.url_of("yearworm")
    stack = start_stack(url)
    cli = new_cli(stack.client_env)
    kept = cli.json("match", "create")["match_id"]

    def here(script):
        return (script.replace("$$", "$").replace("/backups", f"{tmp_path}/backups")
                .replace("/rotate-backups", f"{ROOT}/deploy/k8s/production/rotate-backups"))
    backup = compose["backup"]
    variables = {**backup["environment"], "PGHOST": "127.0.0.1", "PGPORT": str(database.port),
                 "PGPASSWORD": urllib.parse.urlsplit(url).password or ""}
    health = ["sh", "-c", here(backup["healthcheck"]["test"][1])]
    assert subprocess.run(health).returncode != 0
    spawn(*backup["entrypoint"], here(backup["command"][0]).replace("sleep 60", "sleep 0.1"),
          env=variables)
    wait_until(lambda: subprocess.run(health).returncode == 0, what="a backup")
    cli.run("match", "create")
    stack.close()

    [file] = (tmp_path / "backups").iterdir()
    docker = 'docker() { if [[ $2 == run ]]; then "$5" "${@:7}"; fi; }\n'
    [steps] = code_blocks("operations/compose.md", "Backups")
    run_script(docker + here(steps), tmp_path, {**variables, "FILE": file.name})
    listed = new_cli(start_stack(url).client_env).lines("admin", "list")
    assert [match["match_id"] for match in listed] == [kept]
    new_cli().run("restore", file)


def test_a_stock_client_calls_through_the_proxy_by_connect_and_grpc_web(stack, start_traefik, cli):
    url = f"{start_traefik(stack).http_url}/yearworm.game.v1.GameService/JoinMatch"
    code = cli.json("match", "create")["join_code"]
    for protocol in ("connect", "grpcweb"):
        join = ["buf", "curl", f"--protocol={protocol}", f"--schema={ROOT}/proto", url,
                "--data=" + json.dumps({"join_code": code, "player_names": [protocol]})]
        assert "accessToken" in subprocess.check_output(join, text=True)
        assert "already_exists" in subprocess.run(join, capture_output=True, text=True).stderr


def test_two_replicas_play_through_pgbouncer(start_postgres, start_stack, new_cli, spawn, cleanup):
    database = start_postgres()
    database.query("CREATE DATABASE yearworm")
    database.query(code_blocks("operations/database.md", "PgBouncer", "sql")[0])
    port = free_port()
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
    folder.chmod(0o755)
    (folder / "userlist.txt").write_text('"yearworm" "secret"\n')
    (folder / "pgbouncer.ini").write_text(
        code_blocks("operations/database.md", "PgBouncer", "ini")[0]
        .replace("host=db port=5432", f"host=127.0.0.1 port={database.port}")
        .replace("6432", str(port)).replace("/etc/pgbouncer", str(folder)))
    spawn("/usr/sbin/pgbouncer", *(["--user=nobody"] if os.geteuid() == 0 else []),
          folder / "pgbouncer.ini", port=port)

    stack = start_stack(f"postgresql://yearworm:secret@127.0.0.1:{port}/yearworm", replicas=2, env={
        "YEARWORM_DATABASE_POOLED": "true",
        "YEARWORM_DATABASE_LISTEN_URL": database.url_of("yearworm")})
    report = new_cli(stack.client_env).json("load", "--matches", 4, "--players", 2, "--seconds", 4,
                                            "--rate", 100, "--max-errors", 0)
    assert int(report["lost_updates"]) == 0 and report["commands_per_second"] > 0
