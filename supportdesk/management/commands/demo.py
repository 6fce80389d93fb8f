import subprocess
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from supportdesk.management.base import DeskCommand
from supportdesk.operations.demo import seed
from tenants.links import DEFAULT_PORT


class Command(DeskCommand):
    help = "Try the desk with made-up tenants, a local Foundry and the bundled agent, all on loopback."
    needs_tables = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        flags = ["--port", "0", "--data-dir", str(settings.DATA_DIR / "emulator"), "--exit-with-stdin"]
        # Its own session spares it the Ctrl-C, so that running replies can finish. It ends when its input closes.
        with subprocess.Popen(
            [sys.executable, "-m", "supportdesk.emulator", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as emulator:
            from supportdesk.management.serving import Process  # slow, so it overlaps the emulator's start

            process = Process("127.0.0.1", port, self.say)
            process.prepare(before_migrating=seed.refuse_real_data)
            assert emulator.stdout
            if not (announcement := emulator.stdout.readline()):
                raise CommandError("The emulator did not start.")
            seed.seed(announcement.split()[-1], agent_name="support")
            process.run()
