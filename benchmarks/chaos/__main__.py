import argparse
import asyncio
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.chaos.checks import faults_in, summary
from benchmarks.chaos.run import Plan, run

parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description="Exits 1 if any promise is broken.")
for name, default in vars(Plan()).items():
    parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default, help=f"default {default}")
parser.add_argument("--keep", type=Path, help="a new folder in which to keep the servers' logs")
options = vars(parser.parse_args())

with tempfile.TemporaryDirectory(prefix="supportdesk-chaos-") as temporary:
    if keep := options.pop("keep"):
        keep.mkdir(parents=True)
    evidence = asyncio.run(run(Plan(**options), (keep or Path(temporary)).resolve()))

faults = faults_in(evidence)
print(json.dumps(summary(evidence), indent=2))
for check, found in faults.items():
    print(f"{len(found)} {check}", *found[:5], sep="\n    ")
sys.exit(1 if any(faults.values()) else 0)
