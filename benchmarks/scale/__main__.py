import argparse
import contextlib
import functools
import os
import resource
import sys
import tempfile
from pathlib import Path

import uvloop

from benchmarks.scale import api, beside, commands, forms, pages, peer, soak, streams, tabs, workspace
from benchmarks.scale.figures import Figures
from benchmarks.scale.rig import Rig

DATABASES = ["sqlite", "postgres"]
PARTS = {
    "pages": pages.pages,
    "api": api.calls,
    "relay": peer.relay,
    "burst": streams.burst,
    "idle": tabs.idle,
    "beside": beside.beside,
    "workspace": workspace.workspace,
    "soak": soak.soak,
    "demo": commands.demo,
    "forms": forms.forms,  # these two are last, since they erase members and purge a tenant
    "commands": commands.commands,
}


def arguments():
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=sys.modules[__package__].__doc__)
    add = parser.add_argument
    add("--tenth", action="store_true", help="a tenth of the members, turns and articles")
    add("--database", nargs="+", choices=DATABASES, default=DATABASES)
    add("--parts", nargs="*", choices=PARTS, default=list(PARTS))
    add("--only", default="", metavar="TEXT", help="time only the pages, calls, commands and jobs whose name holds it")
    add("--soak-minutes", type=float, default=20, metavar="N")
    add("--soak-members", type=int, default=50, metavar="N")
    add("--keep", type=Path, metavar="FOLDER", help="seed here, or use what an earlier run seeded here")
    return parser.parse_args()


async def measure(options, folder):
    figures, size = Figures(options.only), "tenth" if options.tenth else "full"
    parts = PARTS | {"soak": functools.partial(soak.soak, minutes=options.soak_minutes, count=options.soak_members)}
    for database in options.database:
        async with Rig(folder / f"{database}-{size}", database, size) as rig:
            for name in (name for name in parts if name in options.parts):
                figures.heading(f"{name}, {database}, {size} size, load {os.getloadavg()[0]:.1f}")
                await parts[name](rig, figures)
    print(f"\n{len(figures.misses)} missed", *figures.misses, sep="\n")
    return bool(figures.misses)


def main():
    options = arguments()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with contextlib.nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as folder:
        if not options.keep:
            Path(folder).chmod(0o711)  # PostgreSQL may run as another user
        sys.exit(uvloop.run(measure(options, Path(folder).resolve())))


if __name__ == "__main__":
    main()
