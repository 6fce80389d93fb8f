"""The agent's settings, read from SUPPORTDESK_AGENT_* environment variables."""

import os
from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

PREFIX = "SUPPORTDESK_AGENT_"


class SettingError(ValueError):
    """A setting cannot be used. The message names the variable and never holds its value."""


class AgentSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, protected_namespaces=())

    model_url: str = Field(default="", pattern=r"^$|^https?://\S+$")
    model: str = ""
    model_key: str = Field(default="", repr=False)
    context_tokens: int | None = Field(default=None, ge=1024)
    throttle_wait: float = Field(default=30, ge=0)
    model_timeout: float = Field(default=120, gt=0)
    notes: bool = True
    word_delay: float = Field(default=0.02, ge=0)

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> Self:
        given = {name: environ.get(PREFIX + name.upper(), "").strip() for name in cls.model_fields}
        if given["model_url"] and not given["model"]:
            raise SettingError(f"{PREFIX}MODEL must name the model to use at {PREFIX}MODEL_URL.")
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            problems = (f"{PREFIX}{str(problem['loc'][0]).upper()}: {problem['msg']}." for problem in error.errors())
            raise SettingError("\n".join(problems)) from None

    @property
    def window(self) -> int:
        """Tokens for prompt and answer together. Local servers start with small windows, and some cut silently."""
        return self.context_tokens or (4096 if self.model_url else 32_000)

    @property
    def answer_tokens(self) -> int:
        return self.window // 4
