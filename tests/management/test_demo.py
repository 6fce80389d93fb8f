import re

import httpx2

from tests.support.clients import SocketClient
from tests.support.services import eventually, is_listening


def test_the_demo_answers_from_nothing_survives_a_restart_and_leaves_no_emulator_behind(installation):
    server = installation.serve("demo")
    eventually(lambda: f"is at {server.url}" in server.log.read_text())
    token = installation.run("token", "acme", "ana@acme.example").stdout.strip()
    ana = SocketClient(server.url, "acme", token)
    turn = ana.ask("How long does a refund take?")
    assert "No model is connected" in turn["reply"]
    assert "working days" in turn["reply"]
    ana.close()
    emulator_port = int(installation.run("doctor", "acme").stdout.split("127.0.0.1:")[1].partition("/")[0])
    server.kill()
    eventually(lambda: not is_listening(emulator_port))

    ana = SocketClient(installation.serve("demo").url, "acme", token)
    assert ana.ask("And a return?", turn["conversation"])["status"] == "completed"
    ana.close()


def test_the_demo_refuses_a_real_database(installation, foundry):
    installation.set_up(foundry.endpoint)
    refused = installation.run("demo", "--port", "0", check=False)
    assert (refused.returncode, "tenants that the demo did not make" in refused.stderr) == (1, True)


def test_static_files_are_compressed_and_kept_by_the_browser(installation, settings):
    with httpx2.Client(base_url=installation.serve().url, trust_env=False) as browser:
        page = browser.get("/sign-in/")
        large = "vendor/markdown-it/markdown-it.min.js"
        script = browser.get(re.findall(r"/static/[0-9a-f]{12}/", page.text)[0] + large)
    assert (script.headers["content-encoding"], "max-age=31536000" in script.headers["cache-control"]) == ("gzip", True)
    assert script.content == (settings.PACKAGE_DIR / "static" / large).read_bytes()
    assert "content-encoding" not in page.headers
