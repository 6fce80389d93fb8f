"""Every command of ours, once each, from starting Python to its exit."""

import asyncio
import random
import secrets
import shutil
import statistics
import time

from benchmarks.scale import text
from benchmarks.scale.rig import ROOT
from benchmarks.scale.sizes import LARGEST, slug_of
from tests.support.installation import Installation, assistant_table, tenant_tables
from tests.support.services import eventually, is_listening

DEMO_TARGET_SECONDS = 6


async def demo(rig, figures):
    if rig.database == "sqlite":  # it has no other
        await asyncio.to_thread(_demo, rig.folder / "demo", figures)


def _demo(folder, figures):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with Installation(folder) as installation:
        first, *later = (_seconds_to_start(installation, "demo") for _ in range(4))
    line = f"demo: first start {first:.1f} s, three later starts {', '.join(f'{each:.1f}' for each in later)} s"
    figures.say(line, statistics.median(later) < DEMO_TARGET_SECONDS)


def _seconds_to_start(installation, command):
    began = time.monotonic()
    server = installation.launch(command)
    eventually(lambda: is_listening(server.port), 90)
    server.wait_until_healthy()
    seconds = time.monotonic() - began
    server.process.terminate()
    server.process.wait()
    return seconds


async def commands(rig, figures):
    scratch = rig.folder / "commands"
    scratch.mkdir()
    try:
        timed = await asyncio.to_thread(_run_all, rig, figures, scratch)
    finally:
        shutil.rmtree(scratch)
    ours = {path.stem for path in (ROOT / "supportdesk/management/commands").glob("[!_]*.py")}
    for command in sorted(ours - timed - {"demo"}):
        figures.not_timed(command)


def _run_all(rig, figures, scratch):
    installation, newcomer, timed = rig.installation, Installation(scratch), set()

    def run(*words, note="", within=installation):
        timed.add(words[0])
        if figures.only in words[0]:
            began = time.monotonic()
            within.run(*map(str, words))
            figures.say(f"{time.monotonic() - began:6.1f} s  {words[0]} {note}")

    figures.say(f"{_seconds_to_start(installation, 'serve'):6.1f} s  serve, until it is healthy")
    began, emulator = time.monotonic(), installation.launch("emulator")
    eventually(lambda: is_listening(emulator.port), 90)
    figures.say(f"{time.monotonic() - began:6.1f} s  emulator, until it listens")
    timed |= {"serve", "emulator"}

    name, smallest = f"trial-{secrets.token_hex(3)}", rig.facts["tenants"][-1]
    from_nothing = {"within": newcomer, "note": "in a new SQLite installation"}
    answers = ["--endpoint", f"{emulator.url}/api/projects/local", "--public-url", "http://localhost:8000"]
    run("init", *answers, "--tenant", name, "--admin", "admin@made-up.example", "--no-input", **from_nothing)
    run("doctor", name, **from_nothing)
    emulator.kill()

    run("migrate", note="with nothing to do")
    run("createsuperuser", "--no-input", "--username", name, "--email", f"{name}@made-up.example")
    run("token", LARGEST, f"m2@{LARGEST}.example")
    run("invite", LARGEST, f"new@{LARGEST}.example")
    run("reset-link", LARGEST, f"m3@{LARGEST}.example")
    setup = scratch / "many.toml"
    setup.write_text(assistant_table(rig.foundry.endpoint) + tenant_tables(f"{name}-2", rig.size.members // 10))
    run("apply", setup, note=f"a new tenant of {rig.size.members // 10:,} members")
    known = text.write_articles(scratch / "known", range(rig.size.articles))
    run("import-articles", LARGEST, known, note=f"{rig.size.articles:,} that have not changed")
    fresh = text.write_articles(scratch / "articles", range(rig.size.articles // 10))
    run("import-articles", f"{name}-2", fresh, note=f"{rig.size.articles // 10:,} new ones")
    run("plan", _trace(scratch / "trace.csv", rig.size.turns // 10), note=f"{rig.size.turns // 10:,} turns")
    run("export-tenant", slug_of(6), scratch / "export.zip", note=f"of {rig.size.members_by_tenant[5]} members")
    if rig.database == "sqlite":
        run("backup", scratch / "backup")
    timed.add("backup")  # PostgreSQL has its own tools
    run("purge-tenant", smallest, "--confirm", smallest, note="the smallest")
    return timed


def _trace(path, turns):
    chance, week = random.Random(1), 7 * 86_400
    rows = (f"{n * week / turns:.1f},m{chance.randrange(500)},{chance.uniform(2, 12):.1f}\n" for n in range(turns))
    path.write_text("start,member,duration\n" + "".join(rows))
    return path
