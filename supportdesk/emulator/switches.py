"""The ways in which the emulator can behave as Foundry does on a slow or bad day."""

from dataclasses import dataclass


@dataclass(slots=True)
class Switches:
    """Read at each use, so a test can change them while the emulator runs. Times are in seconds."""

    cold_start: float = 0
    ready_timeout: float = 30  # a turn that waits longer for its session to start gets 424
    idle_timeout: float = 900
    session_quota: int | None = None  # sessions that may be awake at once
    impersonation: bool = True  # whether the caller may send x-ms-user-identity
    storage_delay: float = 0  # from the end of a response until it is stored
    chains_cross_sessions: bool = True
