"""An installation driven from outside, through the `supportdesk` command, as an operator would."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.clients import SocketClient, api_client
from tests.support.services import eventually, free_port

COMMAND = str(Path(sys.executable).with_name("supportdesk"))


def assistant_table(endpoint):
    return f'[[assistants]]\nname = "support"\nproject_endpoint = "{endpoint}"\nagent_name = "support"\n'


def tenant_tables(slug, members, **pool):
    """A tenant whose members m0@SLUG.example, m1@... share one pool."""
    return (
        f'[[tenants]]\nslug = "{slug}"\n[[tenants.pools]]\nname = "general"\nassistant = "support"\ndefault = true\n'
        + "".join(f"{key} = {json.dumps(value)}\n" for key, value in pool.items())
        + "".join(f'[[tenants.members]]\nemail = "m{number}@{slug}.example"\n' for number in range(members))
    )


def setup_file(endpoint, members, **pool):
    return assistant_table(endpoint) + tenant_tables("acme", members, **pool)


class Server:
    def __init__(self, installation, command, port, env):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self.log = installation.folder / f"server-{port}.log"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [COMMAND, command, "--port", str(port)], env=env, cwd=installation.folder, stdout=log, stderr=log
            )

    def health(self):
        assert self.process.poll() is None, self.log.read_text()
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(f"{self.url}/healthz", trust_env=False, verify=False).status_code

    def wait_until_healthy(self):
        eventually(lambda: self.health() == 200, 90)
        return self

    def refusal(self):
        """What it said as it refused to start."""
        assert self.process.wait(90) == 1
        said = self.log.read_text()
        assert "Traceback" not in said
        return said

    def kill(self):
        self.process.kill()
        self.process.wait()


class Installation(contextlib.ExitStack):
    def __init__(self, folder, **env):
        super().__init__()
        self.folder = folder
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "SUPPORTDESK_DATA_DIR": str(folder / "data"),
            **env,
        }
        self.tokens = []

    def run(self, *words, check=True, **env):
        done = subprocess.run([COMMAND, *words], env=self.env | env, cwd=self.folder, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def apply(self, text):
        (self.folder / "setup.toml").write_text(text)
        self.run("migrate")
        self.run("apply", "setup.toml")

    def issue_tokens(self, slug, members):
        return self.run("token", slug, *(f"m{number}@{slug}.example" for number in range(members))).stdout.split()

    def set_up(self, endpoint, members=1, **pool):
        self.apply(setup_file(endpoint, members, **pool))
        self.tokens = self.issue_tokens("acme", members)

    def launch(self, command="serve", port=None, **env):
        server = Server(self, command, port or free_port(), self.env | env)
        self.callback(server.kill)
        return server

    def serve(self, command="serve", port=None, **env):
        return self.launch(command, port, **env).wait_until_healthy()

    def socket(self, server, member=0):
        client = SocketClient(server.url, "acme", self.tokens[member])
        self.callback(client.close)
        return client

    def api(self, server, member=0):
        return self.enter_context(api_client(server.url, self.tokens[member]))
