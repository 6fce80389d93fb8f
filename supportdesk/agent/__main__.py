"""The entry point inside a Foundry session."""

import os
from pathlib import Path

from .host import build_host
from .model import ChatModel
from .settings import AgentSettings, SettingError


def connect_model(settings: AgentSettings) -> ChatModel | None:
    if settings.model_url:
        return ChatModel.at_url(settings)
    if not settings.model:
        return None
    from azure.identity.aio import DefaultAzureCredential

    # The platform decides how the agent's identity is supplied; the SDK's storage client finds it the same way.
    return ChatModel.in_project(settings, os.environ["FOUNDRY_PROJECT_ENDPOINT"], DefaultAzureCredential())


def main() -> None:
    if not os.environ.get("FOUNDRY_HOSTING_ENVIRONMENT"):
        # Elsewhere nothing vouches for the user header, and the SDK falls back on a store that all users share.
        raise SystemExit("This entry point runs only inside Foundry. Use `supportdesk emulator` on your own machine.")
    try:
        settings = AgentSettings.from_env()
    except SettingError as error:
        raise SystemExit(str(error)) from None
    # By default the SDK copies questions and answers into traces, which the whole Foundry project can read.
    os.environ.setdefault("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "false")
    build_host(settings, Path.home(), connect_model(settings)).run()


if __name__ == "__main__":
    main()
