import json
import os
import re
import stat
import subprocess
from pathlib import Path

import httpx2
import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from supportdesk.agent.settings import AgentSettings
from supportdesk.emulator import Emulator, Switches
from supportdesk.operations.first_run import answers
from supportdesk.operations.first_run.azure import azure_commands, write_agent_folder
from supportdesk.operations.first_run.files import EnvFile, SetupFile
from supportdesk.operations.first_run.interview import Interview
from tenants.errors import Refused
from tests.support.clients import SocketClient
from tests.support.installation import COMMAND, setup_file
from tests.support.services import free_port

PROJECT = "https://contoso.services.ai.azure.com/api/projects/Help.Desk"
GUID = "0f0e0d0c-0b0a-0908-0706-050403020100"


@pytest.fixture
def emulator(background, tmp_path):
    quick = AgentSettings(word_delay=0)
    with background.enter(Emulator(tmp_path / "emulator", Switches(), agent_settings=quick)) as running:
        yield running


def init(installation, *flags, typed=(), **env):
    done = subprocess.run(
        [COMMAND, "init", *flags],
        input="".join(f"{line}\n" for line in typed),
        env=installation.env | env,
        cwd=installation.folder,
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    return done


def flags(emulator, url="https://desk.example.com"):
    return ["--endpoint", emulator.endpoint, "--public-url", url, "--tenant", "Acme", "--admin", "boss@acme.example"]


def join(link):
    """The session cookie of someone who opens the link and chooses a password."""
    with httpx2.Client(trust_env=False) as browser:
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(link).text)[1]
        password = "heron lantern quilt"
        answer = browser.post(link, data={"csrfmiddlewaretoken": token, "password": password, "again": password})
        assert answer.status_code == 302
        return "; ".join(f"{name}={value}" for name, value in browser.cookies.items())


def test_an_operator_who_mistypes_gets_from_nothing_to_a_colleagues_first_answer(installation, emulator):
    port = free_port()
    typed = ["", "http://127.0.0.1", f" {emulator.endpoint}/ ", "no spaces", "", "localhost/desk", f"127.0.0.1:{port}"]
    done = init(installation, typed=[*typed, 'Señor "Acme" & Co', "boss", "Boss@Acme.example"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("Foundry project endpoint") == 3
    for expected in ("az role definition create", "azd deploy", "Yes        One person cannot", f"--port {port}"):
        assert expected in done.stdout
    assert stat.S_IMODE((installation.folder / ".env").stat().st_mode) == 0o600
    link = done.stdout.split()[-1]
    assert link.startswith(f"http://127.0.0.1:{port}/invite/")

    server = installation.serve(port=port)
    boss = SocketClient(server.url, "senor-acme-co", headers={"Cookie": join(link), "Origin": server.url})
    turn = boss.ask("Are you there?")
    boss.close()
    assert (turn["status"], "No model is connected" in turn["reply"]) == ("completed", True)

    with (installation.folder / "supportdesk.toml").open("a") as file:
        file.write('[[tenants.members]]\nemail = "ana@acme.example"\n')
    again = init(installation, "--no-input")
    assert again.returncode == 0
    assert "Wrote" not in again.stdout
    assert "created member senor-acme-co/ana@acme.example" in again.stdout
    assert again.stdout.endswith(f"has already joined, and signs in at:\n{server.url}/t/senor-acme-co/\n")


def test_earlier_settings_are_replaced_only_with_consent(installation, emulator):
    env = installation.folder / ".env"
    env.write_text(earlier := "# ours\nexport SUPPORTDESK_PUBLIC_URL='https://old.example.com'\nEMAIL_URL=")
    installation.apply(setup_file(f"{emulator.endpoint}-old", 1).replace("general", "theirs"))
    refused = init(installation, *flags(emulator), typed=["", "n"])
    assert (refused.returncode, "--overwrite" in refused.stderr) == (1, True)
    for warning in ("value for SUPPORTDESK_PUBLIC_URL", "changed assistant support", "acme/theirs: is_default Tr"):
        assert warning in refused.stdout
    assert env.read_text() == earlier
    assert not (installation.folder / "supportdesk.toml").exists()
    assert installation.run("apply", "setup.toml").stdout == "Nothing changed.\n"

    emulator.switches.impersonation = False
    done = init(installation, *flags(emulator), "--overwrite", "--no-input")
    assert env.read_text() == "# ours\nexport SUPPORTDESK_PUBLIC_URL=https://desk.example.com\nEMAIL_URL="
    assert (done.returncode, "UserIdentityImpersonation" in done.stdout) == (1, True)
    assert done.stdout.split()[-1].startswith("https://desk.example.com/invite/")


@pytest.fixture
def interview(tmp_path, monkeypatch):
    """Conducts one in this process. It calls nobody, whatever the endpoint."""
    monkeypatch.setattr(os, "environ", {})

    def conduct(*typed, **more):
        lines = iter(typed)
        monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
        earlier = answers.Answers(PROJECT, "support", "Acme", "boss@acme.example")
        given = {f"--{name.replace('_', '-')}": value for name, value in more.items()}
        Interview(given, print, interactive=bool(typed)).conduct(earlier, env := EnvFile(tmp_path / ".env"))
        return env.new

    return conduct


def test_a_missing_or_bad_flag_is_named(interview):
    with pytest.raises(Refused, match="give it with --public-url"):
        interview()
    with pytest.raises(Refused, match="--admin: Enter a valid email"):
        interview(public_url="desk.example.com", admin="boss")


def test_a_setting_from_the_environment_is_used_and_never_contradicted(interview):
    os.environ["SUPPORTDESK_PUBLIC_URL"] = "https://desk.example.com"
    assert interview() == {"SUPPORTDESK_AZURE_CREDENTIAL": "managed-identity"}
    with pytest.raises(Refused, match="set in the environment"):
        interview(public_url="other.example.com")


def test_a_client_secret_is_asked_for_and_never_shown(interview, capsys):
    settings = interview(
        "", "", "desk.example.com", "", "", "Client Secret", "?", GUID.upper(), GUID, "s3cr t", "a~b.c"
    )
    assert settings == {
        "SUPPORTDESK_PUBLIC_URL": "https://desk.example.com",
        "SUPPORTDESK_AZURE_CREDENTIAL": "client-secret",
        "AZURE_TENANT_ID": GUID,
        "AZURE_CLIENT_ID": GUID,
        "AZURE_CLIENT_SECRET": "a~b.c",
    }
    assert "s3cr" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("read", "typed", "meant"),
    [
        (answers.read_endpoint, "Contoso.services.ai.azure.com/api/projects/Help.Desk/", PROJECT),
        (answers.read_endpoint, f"{PROJECT}/agents/support/endpoint?api-version=v1", PROJECT),
        (answers.read_public_url, "HTTPS://Desk.Example.com:443/", "https://desk.example.com"),
        (answers.read_public_url, "localhost:8000", "http://localhost:8000"),
    ],
)
def test_answers_are_read_as_people_paste_them(read, typed, meant):
    assert read(typed) == meant


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        (answers.read_endpoint, PROJECT.replace("https", "http")),
        (answers.read_endpoint, "https://contoso.openai.azure.com/"),
        (answers.read_endpoint, f"{PROJECT}$(date)"),
        (answers.read_endpoint, "https://[contoso/api/projects/a"),
        (answers.read_public_url, "http://desk.example.com"),
        (answers.read_public_url, "https://desk.example.com:99999"),
        (answers.read_public_url, "https://me@desk.example.com"),
        (answers.read_public_url, "https://desk.example.com\nSECRET_KEY=x"),
        (answers.read_admin, f"{'a' * 250}@acme.example"),
        (answers.read_tenant, "x" * 101),
    ],
)
def test_answers_that_cannot_work_are_refused(read, typed):
    with pytest.raises(ValidationError):
        read(typed)


@given(st.text(max_size=110))
def test_any_accepted_name_survives_the_apply_file(text):
    try:
        name = answers.read_tenant(text)
    except ValidationError:
        return
    file = SetupFile(Path("no-such-file.toml"))
    file.take(answers.Answers(PROJECT, "support", name, "boss@acme.example"))
    assert file.setup.tenants[0].name == name
    assert re.fullmatch(r"[a-z0-9_-]{1,50}", file.slug)


def test_an_apply_file_that_is_replaced_is_kept(tmp_path):
    path = tmp_path / "supportdesk.toml"
    path.write_text(theirs := setup_file(PROJECT, 3))
    file = SetupFile(path)
    file.take(answers.Answers(PROJECT, "support", "Globex", "boss@globex.example"))
    assert "supportdesk.toml.1" in file.overwrites()[0]
    file.write()
    assert (tmp_path / "supportdesk.toml.1").read_text() == theirs
    assert SetupFile(path).earlier.tenant == "Globex"


def test_the_operators_changes_to_the_agents_folder_stay(tmp_path):
    assert write_agent_folder(tmp_path, "support") == []
    (tmp_path / "azure.yaml").write_text("mine")
    assert write_agent_folder(tmp_path, "support") == [tmp_path / "azure.yaml"]
    assert (tmp_path / "azure.yaml").read_text() == "mine"


def test_a_shell_passes_the_printed_commands_their_arguments_whole(tmp_path):
    account = "/subscriptions/sub/resourceGroups/rg(1)/providers/Microsoft.CognitiveServices/accounts/contoso"
    write_agent_folder(folder := tmp_path / "it's $HOME", "support")
    recorders = """
        az() { printf '%s\\0' az "$@" '' >> "$LOG"; echo "$ANSWER"; }
        azd() { printf '%s\\0' azd "$@" '' >> "$LOG"; }
    """
    env = {"PATH": os.defpath, "LOG": str(tmp_path / "log"), "ANSWER": account, "IDENTITY": GUID, "MODEL": "my model"}
    subprocess.run(["sh", "-ec", recorders + azure_commands(PROJECT, "support", folder)], env=env, check=True)
    calls = [call.split("\0") for call in (tmp_path / "log").read_text().split("\0\0")]

    assert "[?properties.customSubDomainName=='contoso'].id" in calls[1]
    role = json.loads(calls[2][-1])
    assert role["AssignableScopes"] == [account]
    assert role["DataActions"][0].endswith("/UserIdentityImpersonation/action")
    assert calls[3][-3:] == ["Foundry Agent Consumer", "--scope", f"{account}/projects/Help.Desk"]
    assert calls[4][-5:] == [GUID, "--role", role["Name"], "--scope", account]
    settings = dict(call[3:] for call in calls if call[:3] == ["azd", "env", "set"])
    assert (settings["AZURE_RESOURCE_GROUP"], settings["SUPPORTDESK_AGENT_MODEL"]) == ("rg(1)", "my model")
    assert set(re.findall(r"\$\{(\w+)\}", (folder / "azure.yaml").read_text())) <= set(settings)
