"""The file that `apply` reads. A key that is left out keeps its stored value, or takes the default on a new row."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from supportdesk.pools.capacity import project_key
from tenants.errors import Refused
from tenants.text import normal_email, storable

MAX_BYTES = 20 * 2**20

Name = Annotated[str, AfterValidator(lambda text: " ".join(storable(text).split()))]
Keyword = Annotated[Name, AfterValidator(str.lower)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _each_once(kind: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the {kind} {repeated[0]!r} is listed more than once")


class ProjectEntry(Entry):
    endpoint: Annotated[Name, AfterValidator(project_key)]
    session_quota: int


class AssistantEntry(Entry):
    name: Name
    project_endpoint: Annotated[Name, AfterValidator(lambda url: url.rstrip("/"))] | None = None
    agent_name: Name | None = None
    stateless: bool | None = None
    idle_timeout: int | None = None
    currency: Annotated[Name, AfterValidator(str.upper)] | None = None
    session_hour_price: Decimal | None = None
    input_token_price: Decimal | None = None
    output_token_price: Decimal | None = None


class PoolEntry(Entry):
    name: Name
    assistant: Name | None = None
    default: bool | None = None
    strategy: Keyword | None = None
    max_sessions: int | None = None
    users_per_session: int | None = None
    turns_per_session: int | None = None
    own_knowledge: bool | None = None


class TeamEntry(Entry):
    name: Name
    pool: Name | None = None  # "" sends the team to the default pool


class MemberEntry(Entry):
    email: Annotated[str, AfterValidator(normal_email)]
    role: Keyword | None = None
    team: Name | None = None  # "" takes the member out of their team
    active: bool | None = None


class TenantEntry(Entry):
    slug: Keyword
    name: Name | None = None
    session_cap: int | None = None  # 0 lifts the cap
    entra_directories: list[Keyword] = []
    pools: list[PoolEntry] = []
    teams: list[TeamEntry] = []
    members: list[MemberEntry] = []

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        _each_once("pool", (pool.name for pool in self.pools))
        _each_once("team", (team.name for team in self.teams))
        _each_once("member", (member.email for member in self.members))
        if sum(bool(pool.default) for pool in self.pools) > 1:
            raise ValueError("only one pool can be the default")
        return self


class Setup(Entry):
    projects: list[ProjectEntry] = []
    assistants: list[AssistantEntry] = []
    tenants: list[TenantEntry] = []

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        _each_once("project", (project.endpoint for project in self.projects))
        _each_once("assistant", (assistant.name for assistant in self.assistants))
        _each_once("tenant", (tenant.slug for tenant in self.tenants))
        return self


def parse_setup(text: str) -> Setup:
    try:
        if not (content := tomllib.loads(text)):
            raise Refused("invalid", "The file names no assistant or tenant.")
        return Setup.model_validate(content)
    except tomllib.TOMLDecodeError as error:
        raise Refused("invalid", f"The file is not valid TOML: {error}") from None
    except ValidationError as error:
        lines = []
        for each in error.errors():
            where = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in each["loc"]) or "the file"
            what = "unknown key" if each["type"] == "extra_forbidden" else each["msg"].removeprefix("Value error, ")
            lines.append(f"{where}: {what}")
        raise Refused("invalid", "\n".join(lines)) from None


def read_setup(path: Path) -> Setup:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refused("too_large", f"{path} is larger than the limit of {MAX_BYTES // 2**20} MiB.")
        return parse_setup(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Refused("invalid", f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Refused("invalid", f"{path} is not UTF-8, as TOML must be. Save it again as UTF-8.") from None
