"""Reads `.env`. Alone, django-environ skips a file or line that it cannot read, and takes a comment for a value."""

import io
import re
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured

SETTING = re.compile(r"""(?:export\s+)?(\w+)\s*=\s*('.*?'|".*?"|.*?)\s*(?:(?<=\s)#.*)?""", re.ASCII)


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""  # some name a virtualenv `.env`
    except OSError as error:
        raise ImproperlyConfigured(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ImproperlyConfigured(f"{path} is not UTF-8. Save it again as UTF-8.") from None


def settings_in(path: Path) -> dict[str, str]:
    tidy = []
    for number, line in enumerate(map(str.strip, text_of(path).splitlines()), 1):
        if setting := SETTING.fullmatch(line):
            tidy.append(f"{setting[1]}={setting[2]}")
        elif line and not line.startswith("#"):
            raise ImproperlyConfigured(f"{path}, line {number}: It must look like NAME=value.")

    class Unquoting(environ.Env):  # type: ignore[misc]
        ENVIRON: dict[str, str] = {}

    Unquoting.read_env(io.StringIO("\n".join(tidy)))
    return Unquoting.ENVIRON
