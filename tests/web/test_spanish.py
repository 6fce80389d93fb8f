"""The Spanish catalogues, and what pages, the API and the socket say to someone who prefers Spanish."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest
from django.urls import reverse

from supportdesk.chat import limits
from supportdesk.operations.demo.history import seed_history
from tenants import tokens
from tests.support.cast import change
from tests.support.clients import SocketClient

ROOT = Path(__file__).parents[2]
CATALOGUES = Path("supportdesk/locale/es/LC_MESSAGES")
SPANISH = {"Accept-Language": "es-MX,es;q=0.9,en;q=0.5"}
UNTRANSLATABLE = re.compile(r"%(?:\(\w+\))?[sd%]|\{\w+\}|</?\w+>|`[^`]+`|\b[A-Z]+_[A-Z_]*")

each_domain = pytest.mark.parametrize("domain", ["django", "djangojs"])


def entries(root, domain):
    catalogue = polib.pofile(root / CATALOGUES / f"{domain}.po")
    return {(entry.msgctxt, entry.msgid, entry.msgid_plural): entry for entry in catalogue}


def translations(entry):
    return [entry.msgstr_plural.get(form, "") for form in range(3)] if entry.msgid_plural else [entry.msgstr]


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    """A copy of the source in which `make messages` has started from nothing."""
    if not all(map(shutil.which, ["make", "xgettext"])):
        pytest.skip("make or GNU gettext is not installed")
    copy = tmp_path_factory.mktemp("source")
    for folder in ("supportdesk", "tenants", "templates"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("locale", "__pycache__"))
    make = ["make", "-f", ROOT / "Makefile", "-o", ".venv/dependencies", f"BIN={Path(sys.executable).parent}"]
    subprocess.run([*make, "messages"], cwd=copy, check=True)
    return copy


@each_domain
def test_the_catalogue_holds_exactly_the_strings_of_the_source(extracted, domain):
    assert set(entries(ROOT, domain)) == set(entries(extracted, domain)), "Run `make messages`, then translate."


@each_domain
def test_every_string_is_translated_in_every_plural_form_and_none_is_a_guess(domain):
    assert [key for key, entry in entries(ROOT, domain).items() if entry.fuzzy or not all(translations(entry))] == []


@each_domain
def test_translations_keep_their_placeholders_markup_and_names_from_code(domain):
    assert [
        translation
        for entry in entries(ROOT, domain).values()
        for translation in translations(entry)
        if sorted(UNTRANSLATABLE.findall(translation)) != sorted(UNTRANSLATABLE.findall(entry.msgid))
    ] == []


def test_pages_follow_the_browsers_language(client, cast):
    def page(path):
        text = client.get(path, headers=SPANISH).text
        assert '<html lang="es"' in text
        return text

    assert "Usa el correo con el que te invitaron." in page("/sign-in/")
    assert "Página no encontrada" in page("/nowhere/")
    client.force_login(cast.admin.user)
    assert "Pregunta sobre Acme" in page("/t/acme/")
    assert "3 miembros" in page(reverse("members", args=["acme"]))
    assert "Resume el texto de abajo" in page(reverse("actions", args=["acme"]))
    assert "Borrador copiado." in client.get(reverse("script-catalog"), headers=SPANISH).text
    assert '<html lang="en"' in client.get("/t/acme/").text


def test_the_billing_file_is_the_same_in_either_language(client, cast):
    change(cast.acme, is_demo=True)
    seed_history(cast.acme, members=2)
    client.force_login(cast.admin.user)
    report = client.get(reverse("pool-report", args=["acme", cast.pool.pk]), headers=SPANISH).text
    assert re.search(r"\d,\d\d\sUSD", report)
    export = re.search(r'href="([^"]*\?pool=[^"]*)"', report)[1].replace("&amp;", "&")
    spanish, english = (client.get(export, headers=headers).getvalue() for headers in (SPANISH, {}))
    assert re.search(rb",\d+\.\d+,", spanish)
    assert spanish == english


def test_an_api_error_keeps_its_code_and_is_worded_in_spanish(desk, cast):
    response = desk.api(cast.agent).get("/conversations/404", headers=SPANISH)
    assert response.status_code == 404
    assert response.json()["error"] == {"code": "not_found", "message": "Eso no existe o no es tuyo."}
    assert desk.api(cast.agent).post("/turns/404/stop", headers=SPANISH).json() == response.json()


def test_each_socket_is_refused_in_its_own_language(desk, cast):
    english = desk.socket(cast.agent)
    token = tokens.create_token(cast.agent, "Helpdesk")
    spanish = SocketClient(desk.url, "acme", headers={"Authorization": f"Bearer {token}", **SPANISH})
    try:
        assert spanish.refusal(spanish.send(" "))["message"] == "Escribe primero una pregunta."
        assert english.refusal(english.send(" "))["message"] == "Type a question first."
        too_long = spanish.refusal(spanish.send("a" * (limits.QUESTION_CHARACTERS + 1)))  # checked on a thread
        assert re.match(r"La pregunta tiene \d+\s001 caracteres", too_long["message"])
    finally:
        spanish.close()
