"""The metrics, the alert rules and the dashboard, with Prometheus itself."""

import json
import re
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request

import pytest
import yaml

from harness.programs import ROOT, free_port, wait_until

MONITORING = ROOT / "deploy/monitoring"


def get(url):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30).read()


def test_each_alert_fires_when_it_should_and_not_before():
    subprocess.run(["promtool", "test", "rules", MONITORING / "alerts_test.yaml"], check=True)


def test_every_query_has_data_after_a_load_run(start_stack, new_cli, spawn, tmp_path):
    stack = start_stack()
    config = yaml.safe_load((ROOT / "deploy/compose/prometheus.yaml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(MONITORING / "alerts.yaml")]
    for job, service in zip(config["scrape_configs"], (stack.game, stack.deck)):
        job.pop("dns_sd_configs", None)
        job["static_configs"] = [{"targets": [urllib.parse.urlsplit(service.metrics_url).netloc]}]
    (tmp_path / "prometheus.yaml").write_text(yaml.safe_dump(config))
    port = free_port()
    spawn("prometheus", f"--config.file={tmp_path}/prometheus.yaml",
          f"--storage.tsdb.path={tmp_path}/data", f"--web.listen-address=127.0.0.1:{port}",
          port=port)

    def query(expression):
        asked = urllib.parse.urlencode({"query": expression.replace("$__rate_interval", "1m")})
        try:
            answer = json.loads(get(f"http://127.0.0.1:{port}/api/v1/query?{asked}"))
        except urllib.error.HTTPError as error:
            assert error.code == 503, f"{expression}: {error.read()}"
            return []
        return [each for each in answer["data"]["result"] if each["value"][1] != "NaN"]

    wait_until(lambda: query("sum(up) == 2"), 60, "the first scrapes")
    cli = new_cli(stack.client_env)
    cli.refusal("match", "join", "0000-0000", "--name", "Ann")
    with pytest.raises(urllib.error.HTTPError, match="404"):
        get(f"{stack.game.http_url}/no-such-call")
    cli.run("load", "--matches", 5, "--players", 4, "--seconds", 6, "--rate", 100)
    time.sleep(2)

    for service in (stack.game, stack.deck):
        subprocess.run(["promtool", "check", "metrics"], input=get(service.metrics_url), check=True)
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel.get("targets", ())]
    assert len(expressions) > 20
    assert [each for each in expressions if not query(each)] == []
    # An alert on a misspelt series would never fire, and its own test would not notice.
    selectors = re.findall(r"\b(?:yearworm|process)_\w+(?:\{[^}]*\})?",
                           (MONITORING / "alerts.yaml").read_text())
    assert [each for each in selectors if not query(re.sub(r"\{(code|reason)=.*", "", each))] == []
    assert query('ALERTS{alertstate="firing"}') == []
