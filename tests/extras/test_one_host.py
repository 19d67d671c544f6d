"""The Compose file, its proxy, and PgBouncer as the operations page sets it up."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.programs import ROOT, free_port
from manual import code_blocks, run_script


def test_the_compose_file_is_valid_with_the_documented_secrets_and_not_without(tmp_path):
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy", ignore=shutil.ignore_patterns(".env"))
    check = ["docker-compose", "-f", tmp_path / "deploy/compose.yaml", "--profile=monitoring",
             "config", "--quiet"]
    assert subprocess.run(check, capture_output=True).returncode != 0
    run_script(code_blocks("operations/one-host.md", "On one host")[0], tmp_path, {})
    subprocess.run(check, check=True)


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
