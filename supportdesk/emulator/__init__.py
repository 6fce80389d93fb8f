"""A local Foundry that runs the bundled agent, for the demo and for tests."""

from typing import TYPE_CHECKING

from .switches import Switches

if TYPE_CHECKING:
    from .server import Emulator

__all__ = ["Emulator", "Switches"]


def __getattr__(name: str) -> object:
    # The server brings in the SDKs, which a command that only lists its flags should not wait for.
    if name == "Emulator":
        from .server import Emulator

        return Emulator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
