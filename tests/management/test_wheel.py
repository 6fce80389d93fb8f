import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import httpx2
import pytest

from tests.support.clients import SocketClient
from tests.support.installation import Installation

ROOT = Path(__file__).parents[2]
CATALOGUE = r"""msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=(n != 1);\n"

msgid "reply"
msgid_plural "replies"
msgstr[0] "respondo"
msgstr[1] "ĉiuj respondoj"

#, fuzzy
msgid "guess"
msgstr "diveno"
"""


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What the Dockerfile is given, with the rules of git and one more language."""
    folder = tmp_path_factory.mktemp("source")
    for name in [".gitignore", *re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.mo"))
        else:
            shutil.copy(ROOT / name, folder / name)
    (messages := folder / "supportdesk/locale/eo/LC_MESSAGES").mkdir(parents=True)
    (messages / "django.po").write_text(CATALOGUE)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", dist, cwd=source, env={"PATH": ""})
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    """Of a new environment, which holds the wheel and borrows this one's libraries but not its checkout."""
    venv = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", "--no-index", wheel)
    (next(venv.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    paths = run(venv / "bin/python", "-c", "import sys; print(*sys.path, sep='\\n')", cwd=venv, env={})
    assert str(ROOT) not in paths.splitlines()
    return venv / "bin"


def test_the_wheel_holds_every_file_and_a_compiled_form_of_every_catalogue(source, wheel):
    files = [path.relative_to(source) for path in source.glob("*/**/*") if path.is_file() and path.suffix != ".pyc"]
    wanted = {path if path.parts[0] in ("supportdesk", "tenants") else "supportdesk" / path for path in files}
    wanted |= {path.with_suffix(".mo") for path in wanted if path.suffix == ".po"}
    with zipfile.ZipFile(wheel) as archive:
        held = {Path(name) for name in archive.namelist() if ".dist-info/" not in name}
    assert held == wanted | {Path("supportdesk/requirements.lock")}


def test_the_demo_runs_from_the_wheel_in_an_empty_folder(programs, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.support.installation.COMMAND", str(programs / "supportdesk"))
    with Installation(tmp_path) as installation:
        server = installation.serve("demo")
        with httpx2.Client(base_url=server.url, trust_env=False, follow_redirects=True) as browser:
            page = browser.get("/").text
            assert "ana@acme.example" in page
            assets = re.findall(r'"(/static/[^"#]+)', page)
            assert {browser.get(asset).status_code for asset in assets} == {200}
        ana = SocketClient(server.url, "acme", installation.run("token", "acme", "ana@acme.example").stdout.strip())
        assert "working days" in ana.ask("How long does a refund take?")["reply"]
        ana.close()

        script = """
from pathlib import Path
from django.utils import translation
from supportdesk.operations.first_run.azure import write_agent_folder
translation.activate("eo")
print(translation.ngettext("reply", "replies", 2), translation.gettext("guess"))
write_agent_folder(Path("agent"), "support")
"""
        assert installation.run("shell", "--verbosity", "0", "--command", script).stdout == "ĉiuj respondoj guess\n"
        assert (tmp_path / "agent/Dockerfile").exists()
