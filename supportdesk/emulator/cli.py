"""The emulator's command line, shared by `python -m supportdesk.emulator` and `supportdesk emulator`."""

import asyncio
import logging
import os
import signal
import threading
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from .switches import Switches


def add_arguments(parser: ArgumentParser) -> None:
    usual = Switches()
    add = parser.add_argument
    add("--port", type=_count, default=8088, help="port on 127.0.0.1; 0 takes a free one (default 8088)")
    add("--data-dir", type=Path, help="folder for responses and sessions (default: emulator/ in the data folder)")
    for name, meaning in (
        ("cold_start", "time that a session takes to wake"),
        ("ready_timeout", "time that a turn waits for a waking session before it gets 424"),
        ("idle_timeout", "time without a turn after which a session sleeps"),
        ("storage_delay", "time from the end of a response until it is stored"),
    ):
        flag, default = "--" + name.replace("_", "-"), getattr(usual, name)
        add(flag, type=_seconds, default=default, metavar="SECONDS", help=f"{meaning} (default {default})")
    add("--session-quota", type=_count, metavar="N", help="sessions that may be awake at once (default: any number)")
    add("--no-impersonation", dest="impersonation", action="store_false", help="answer 403 to x-ms-user-identity")
    add(
        "--no-cross-session-chains",
        dest="chains_cross_sessions",
        action="store_false",
        help="answer 403 to continuing a chain in another session",
    )
    add("--stateless", action="store_true", help="turn the agent's shift notes off")
    add("--exit-with-stdin", action="store_true", help="exit when standard input closes")


def run(options: dict[str, Any]) -> None:
    from supportdesk.agent.settings import SettingError

    from .server import CannotStart

    _log_without_text()
    try:
        asyncio.run(_serve(options))
    except (CannotStart, SettingError) as error:
        raise SystemExit(str(error)) from None


async def _serve(options: dict[str, Any]) -> None:
    from supportdesk.agent.settings import AgentSettings

    from .server import Emulator

    settings = AgentSettings.from_env()
    if options["stateless"]:
        settings = settings.model_copy(update={"notes": False})
    switches = Switches(**{field.name: options[field.name] for field in fields(Switches)})
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()

    def stop(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has already closed
            loop.call_soon_threadsafe(stopped.set)

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    if options["exit_with_stdin"]:
        threading.Thread(target=_after_stdin, args=[stop], daemon=True).start()
    folder = options["data_dir"] or _default_folder()
    async with Emulator(folder, switches, agent_settings=settings, port=options["port"]) as emulator:
        print(f"Foundry emulator with agent {emulator.agent_name!r} at {emulator.endpoint}", flush=True)
        await stopped.wait()


def _after_stdin(then: Callable[[], None]) -> None:
    # Not through sys.stdin: a thread that waits there holds a lock which the interpreter needs in order to exit.
    with suppress(OSError):
        while os.read(0, 4096):
            pass
    then()


def _default_folder() -> Path:
    from platformdirs import user_data_dir

    return Path(os.environ.get("SUPPORTDESK_DATA_DIR") or user_data_dir("supportdesk")).expanduser() / "emulator"


def _log_without_text() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    sdk = logging.getLogger("azure.ai.agentserver")
    sdk.setLevel(logging.ERROR)  # below that, it comments on every request and every session's start
    sdk.addFilter(_name_exception_only)


def _name_exception_only(record: logging.LogRecord) -> bool:
    """The SDK's validation errors quote the values that they refuse."""
    if record.exc_info and record.exc_info[0]:
        record.msg = f"{record.msg} ({record.exc_info[0].__name__})"
        record.exc_info = None
    return True


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < float("inf"):
            return float(text)
    raise ArgumentTypeError("must be a number of seconds, 0 or more")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("must be a whole number, 0 or more")
    return int(text)
