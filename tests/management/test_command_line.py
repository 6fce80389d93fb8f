import io
import re
import sys
from importlib import import_module
from importlib.metadata import version

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command, get_commands, load_command_class
from django.db import OperationalError

from supportdesk.management import environment
from supportdesk.management.data_folder import open_data_folder
from supportdesk.management.main import main
from supportdesk.operations.env_file import settings_in
from supportdesk.operations.first_run.files import with_settings
from supportdesk.operations.public_url import as_origin
from tenants.backends import user_with_password
from tests.support.cast import PASSWORD


def test_the_overview_names_every_command_of_ours_and_the_version_is_ours(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["supportdesk"])
    main()
    listed = re.findall(r"^  (\S+)", capsys.readouterr().out, re.MULTILINE)
    assert sorted(listed) == sorted(name for name, app in get_commands().items() if app == "supportdesk")
    monkeypatch.setattr(sys, "argv", ["supportdesk", "--version"])
    main()
    assert capsys.readouterr().out.strip() == version("supportdesk")


def test_a_wrong_setting_or_an_empty_database_is_one_line_that_says_what_to_do(installation):
    refusal = installation.run("migrate", check=False, SUPPORTDESK_TURN_SECONDS="10m")
    assert refusal.stderr == "SUPPORTDESK_TURN_SECONDS: It must be a number of at least 0.1, with no unit.\n"
    [line] = installation.run("createsuperuser", check=False).stderr.splitlines()
    assert (refusal.returncode, "is empty. Run this in the folder" in line) == (1, True)


@pytest.mark.parametrize(
    ("parse", "given"),
    [
        (as_origin, "desk.example.com"),
        (as_origin, "https://desk.example.com:s3cret"),
        (as_origin, "https://desk.example.com?s3cret"),
        (environment.database_url, "mysql://desk:s3cret@db/desk"),
        (environment.database_url, "postgres://desk:s3cret/x@db/desk"),
        (environment.redis_url, "cache:6379"),
        (environment.email_url, "smtp://me:s3cret/x@mail"),
        (environment.email_url, "mail.example.com"),
        (environment.headers, "Key: s3cret"),
        (environment.log_level, "verbose"),
    ],
)
def test_a_setting_that_cannot_work_is_named_but_not_quoted(monkeypatch, parse, given):
    monkeypatch.setenv("SETTING", given)
    with pytest.raises(ImproperlyConfigured, match=r"^SETTING: ") as refusal:
        environment.parsed("SETTING", parse, None)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("given", ["10m", "1,5", "-1", "nan", "inf"])
def test_a_number_is_never_guessed_at(monkeypatch, given):
    monkeypatch.setenv("SETTING", given)
    with pytest.raises(ImproperlyConfigured):
        environment.number("SETTING", float, 5, least=0)


def test_settings_are_taken_as_written_and_an_empty_one_has_its_default(monkeypatch):
    monkeypatch.setenv("SETTING", "")
    assert environment.number("SETTING", int, 5, least=0) == 5
    monkeypatch.setenv("SETTING", "$ecret")
    assert environment.text("SETTING") == "$ecret"
    assert environment.headers("Features=Agents=V1, B=c") == {"Features": "Agents=V1", "B": "c"}
    assert as_origin("HTTP://[::1]:80/") == "http://[::1]"
    with pytest.raises(ImproperlyConfigured, match="SUPPORTDESK_DATA_DIR"):
        open_data_folder(__file__)


def test_an_env_file_as_people_write_it_means_what_it_says(tmp_path):
    lines = ["A = one  # why", "  # note", " export B='x # y' # it's", "C=p#q ", "D= # later", 'E="two words"', " "]
    (path := tmp_path / ".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert settings_in(path) == {"A": "one", "B": "x # y", "C": "p#q", "D": "", "E": "two words"}
    path.write_text('A="new" # was "old"')
    assert settings_in(path) == {"A": "new"}
    assert with_settings("\nA = one\n", {"A": "two"}) == "\nA=two\n"


@pytest.mark.parametrize(("encoding", "cause"), [("utf-8", "line 2"), ("utf-16", "not UTF-8")])
def test_an_env_file_that_cannot_be_read_is_never_skipped(tmp_path, encoding, cause):
    (path := tmp_path / ".env").write_text("A=1\nSECRET_KEY: s3cret", encoding=encoding)
    with pytest.raises(ImproperlyConfigured, match=cause) as refusal:
        settings_in(path)
    assert "s3cret" not in str(refusal.value)


def test_an_operator_signs_in_with_the_email_that_they_typed(cast, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    said = io.StringIO()
    call_command("createsuperuser", interactive=False, username="ana", email="Ana.Ruiz@Desk.example", stdout=said)
    assert user_with_password("Ana.Ruiz@Desk.example", PASSWORD).is_superuser
    assert said.getvalue().endswith("/admin/\n")


def test_a_tenants_name_in_place_of_its_slug_gets_a_suggestion(cast):
    with pytest.raises(CommandError, match=r"no tenant 'Acme Ltd'\. Did you mean acme\?"):
        call_command("token", "Acme Ltd", cast.agent.email)


def test_an_export_that_breaks_off_leaves_no_file_and_replaces_none(cast, tmp_path, monkeypatch):
    def breaking_off(tenant, out):
        out.write(b"PK")
        raise OperationalError("the connection is lost")

    monkeypatch.setattr(import_module("supportdesk.management.commands.export-tenant"), "export_tenant", breaking_off)
    with pytest.raises(CommandError, match="database cannot be used: the connection is lost"):
        call_command("export-tenant", "acme", file := tmp_path / "acme.zip")
    assert not file.exists()
    file.write_text("earlier")
    with pytest.raises(CommandError, match="already exists"):
        call_command("export-tenant", "acme", file)
    assert file.read_text() == "earlier"


@pytest.mark.parametrize(
    ("public", "port"),
    [("", 8000), ("http://localhost:9000", 9000), ("https://localhost:9000", 8000), ("http://desk.example:9000", 8000)],
)
def test_serve_listens_where_the_links_lead_unless_a_proxy_does(settings, public, port):
    settings.PUBLIC_URL = public
    assert load_command_class("supportdesk", "serve").create_parser("", "serve").parse_args([]).port == port


def test_links_hold_the_servers_public_address_wherever_the_command_is_run(installation, foundry):
    installation.set_up(foundry.endpoint)
    installation.serve(SUPPORTDESK_PUBLIC_URL="https://desk.example")
    assert installation.run("invite", "acme", "m0@acme.example").stdout.startswith("https://desk.example/invite/")
