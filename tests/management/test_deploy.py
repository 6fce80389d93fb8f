"""What can be checked of deploy/ without Docker or Azure."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import httpx2
import pytest
import yaml
from django.conf import settings
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from supportdesk.agent.settings import PREFIX, AgentSettings
from supportdesk.operations.first_run.azure import write_agent_folder
from tests.support.clients import open_socket
from tests.support.installation import Installation
from tests.support.scripted_foundry import Gate, says
from tests.support.services import eventually, free_port, is_listening

DEPLOY = Path(__file__).parents[2] / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]


def test_compose_has_no_default_secret_and_opens_only_the_proxy():
    environments = [service.get("environment", {}) for service in SERVICES.values()]
    secrets = [value for each in environments for name, value in each.items() if re.search("KEY|PASSWORD", name)]
    assert len(secrets) == 5
    assert all(re.fullmatch(r"\$\{\w+:\?.+\}", secret) for secret in secrets)
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["proxy"]


def test_compose_lets_the_longest_reply_finish_on_each_server_that_the_proxy_names():
    servers = re.findall(r"([\w-]+):8000", (DEPLOY / "Caddyfile").read_text())
    assert servers == [name for name, service in SERVICES.items() if "build" in service]
    assert min(int(SERVICES[name]["stop_grace_period"].removesuffix("s")) for name in servers) > settings.TURN_SECONDS


def test_the_agent_is_deployed_under_its_name_on_protocol_2_with_no_text_in_traces(tmp_path):
    write_agent_folder(tmp_path, "007")
    agent = yaml.safe_load((tmp_path / "azure.yaml").read_text())["services"]["assistant"]
    assert (agent["name"], agent["protocols"]) == ("007", [{"protocol": "responses", "version": "2.0.0"}])
    assert agent["env"].pop("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") == "false"
    assert {name.removeprefix(PREFIX).lower() for name in agent["env"]} <= set(AgentSettings.model_fields)
    for line in re.findall("^COPY (.+) ", (tmp_path / "Dockerfile").read_text(), re.MULTILINE):
        assert all((tmp_path / name).exists() for name in line.split())


def installed_by(requirements):
    found, waiting = set(), list(requirements)
    while waiting:
        wanted = waiting.pop()
        for extra in {"", *wanted.extras}:
            if (key := (canonicalize_name(wanted.name), extra)) not in found:
                found.add(key)
                needs = map(Requirement, metadata.requires(wanted.name) or [])
                waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return {name for name, _extra in found}


def test_the_agent_imports_with_only_its_own_requirements_and_the_lock_pins_them(tmp_path):
    write_agent_folder(tmp_path, "support")
    lines = (tmp_path / "requirements.txt").read_text().splitlines()
    its_own = installed_by(Requirement(line) for line in lines if not line.startswith("#"))
    assert its_own <= set(re.findall("^(.+?)==", (tmp_path / "requirements.lock").read_text(), re.MULTILINE))
    hidden = {"supportdesk", "tenants"} | {
        module
        for module, projects in metadata.packages_distributions().items()
        if not its_own & set(map(canonicalize_name, projects))
    }
    assert "django" in hidden
    modules = "agent.__main__, aiohttp, azure.identity.aio, azure.ai.projects.aio"  # the last three load late
    script = f"import sys; sys.modules.update(dict.fromkeys({hidden!r})); import {modules}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env={}, check=True)


def proxy_config(folder, public_url):
    """What Caddy makes of the shipped Caddyfile under the command that Compose gives it."""
    *shell, script = SERVICES["proxy"]["command"]
    script = script.replace("$$", "$").replace("caddy run --config /etc/caddy/", "caddy adapt --config ")
    assert "caddy adapt" in script
    env = {"HOME": str(folder), "PATH": os.environ["PATH"], "SUPPORTDESK_PUBLIC_URL": public_url}
    return subprocess.check_output([*shell, script], cwd=DEPLOY, env=env, text=True)


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
@pytest.mark.parametrize(
    "url", ["https://desk.example.com/", "HTTPS://Desk.Example.com:443//", "https://desk.example.com"]
)
def test_the_proxy_serves_every_path_however_the_address_is_written(tmp_path, url):
    (site,) = json.loads(proxy_config(tmp_path, url).lower())["apps"]["http"]["servers"].values()
    assert site["listen"] == [":443"]
    assert [route["match"] for route in site["routes"]] == [[{"host": ["desk.example.com"]}]]


def start_proxy(installation, port, servers):
    """Caddy with the shipped Caddyfile, confined to loopback. For localhost it signs its own certificate."""
    env = {"HOME": str(installation.folder)}
    caddy = shutil.which("caddy")
    text = proxy_config(installation.folder, f"https://localhost:{port}/")
    for number, server in enumerate(servers, 1):
        text = text.replace(f"desk-{number}:8000", f"127.0.0.1:{server.port}")
    config = json.loads(text)
    (site,) = config["apps"]["http"]["servers"].values()
    site.update(listen=[f"127.0.0.1:{port}"], automatic_https={"disable_redirects": True})
    (path := installation.folder / "caddy.json").write_text(json.dumps(config))
    with (installation.folder / "caddy.log").open("w") as log:
        process = subprocess.Popen([caddy, "run", "--config", path], env=env, stderr=log)
    installation.callback(process.wait)
    installation.callback(process.kill)
    eventually(lambda: is_listening(port) and list(installation.folder.rglob("localhost.key")))
    return ssl.create_default_context(cafile=next(installation.folder.rglob("root.crt")))


def until_status(socket, status):
    while (frame := json.loads(socket.recv(20))).get("type") != "turn" or frame["turn"]["status"] != status:
        pass
    return frame["turn"]


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_behind_the_real_proxy_two_servers_share_the_work_and_one_can_leave(tmp_path, postgres_server, redis, foundry):
    url = f"https://localhost:{(port := free_port())}"
    shared = {"DATABASE_URL": postgres_server.new_database(), "REDIS_URL": redis.url, "SUPPORTDESK_PUBLIC_URL": url}
    with Installation(tmp_path, **shared, SUPPORTDESK_METRICS_TOKEN="scraper") as installation:
        installation.set_up(foundry.endpoint)
        servers = [server.wait_until_healthy() for server in [installation.launch(), installation.launch()]]
        trust = start_proxy(installation, port, servers)
        bearer = {"Authorization": f"Bearer {installation.tokens[0]}"}
        client = installation.enter_context(httpx2.Client(base_url=url, verify=trust, trust_env=False, timeout=20))
        page = client.get("/", headers={"X-Forwarded-Proto": "http"}, follow_redirects=True)
        assert (page.status_code, "strict-transport-security" in page.headers) == (200, True)
        script = client.get(re.search(r'"(/static/[^"]+/page.js)"', page.text)[1])
        assert (script.status_code, "content-encoding" in script.headers) == (200, True)
        assert client.get("/metrics", headers={"Authorization": "Bearer scraper"}).status_code == 404

        tabs = [installation.enter_context(open_socket(url, "acme", bearer, ssl=trust)) for _ in servers]
        assert [json.loads(tab.recv(20))["type"] for tab in tabs] == ["ready", "ready"]
        foundry.script("Hello", says("Half", gate := Gate(), " and the rest"))
        tabs[0].send(json.dumps({"type": "send", "conversation": None, "client_id": "one", "text": "Hello"}))
        turn = until_status(tabs[1], "running")
        eventually(lambda: foundry.calls_of("Hello"))
        for server in servers:  # both, since either may be the one that runs the turn
            server.process.terminate()
            if server is servers[0]:
                eventually(lambda: re.search("out of tolerances|request failed", (tmp_path / "caddy.log").read_text()))
                assert {client.get("/healthz").status_code for _ in range(20)} == {200}
        gate.set()
        assert [server.process.wait(30) for server in servers] == [0, 0]

        assert client.get("/invite/private-link/", headers={"Referer": f"{url}/private-link"}).status_code >= 502
        log = eventually(lambda: '"request":' in (text := (tmp_path / "caddy.log").read_text()) and text)
        assert "private-link" not in log
        installation.serve(port=servers[0].port)
        assert client.get(f"/api/v1/turns/{turn['id']}", headers=bearer).json()["reply"] == "Half and the rest"
