"""Slow work in the same server as 50 members' streams, which must not stall."""

import asyncio
import html
import json
import re
import secrets
import time

import aiohttp

from benchmarks.scale import streams, text
from benchmarks.scale.pages import timed
from benchmarks.scale.rig import browser
from benchmarks.scale.sizes import LARGEST, slug_of

STALL_MS = 500  # between two frames of a reply, which are due every 100 ms
ARTICLES, BATCH = 1000, 100
EXPORT_BYTES = 10**7


class Console:
    def __init__(self, rig, server, slug, admin):
        self.rig, self.url, self.headers = rig, f"{server.url}/t/{slug}/admin/", browser(admin)

    async def __call__(self, path, fields=None, **files):
        form = aiohttp.FormData(fields or {})
        for name, content in files.items():
            form.add_field(name, content, filename=f"{name}.csv")
        method, data = ("POST", form) if fields or files else ("GET", None)
        response, body, _ = await timed(self.rig, method, self.url + path, headers=self.headers, data=data)
        assert response.ok, (path, response.status)
        return body.decode()


async def reports(console):
    for _ in range(40):
        await console("pools/1/report/?period=month")


async def planner(console):
    await console("pools/1/planner/result/")


async def audit_export(console):
    async with console.rig.http.get(console.url + "audit/export/", headers=console.headers) as response:
        assert response.ok
        received = 0
        while received < EXPORT_BYTES and (chunk := await response.content.readany()):
            received += len(chunk)


async def import_members(console):
    """The first run adds them, and a later one on a kept installation changes their teams."""
    team = secrets.token_hex(2)
    lines = (f"persona{n}@made-up.example;Agente;Peña {team} {n % 40};Sí\r\n" for n in range(console.rig.size.members))
    preview = await console("members/import/", file=("Correo;Rol;Equipo;Activo\r\n" + "".join(lines)).encode("cp1252"))
    signed = html.unescape(re.search(r'name="signed" value="([^"]+)"', preview)[1])
    await console("members/import/confirm/", {"signed": signed})


async def import_articles(console):
    edition, paths = secrets.token_hex(4), [f"{number}.md" for number in range(ARTICLES)]
    for start in range(0, ARTICLES, BATCH):
        contents, entries = b"", []
        for path in paths[start : start + BATCH]:
            article = text.article(f"{edition} {path}").encode()
            entries.append((path, len(article), len(contents)))
            contents += article
        await console("articles/import/files/", contents=contents, list=json.dumps(entries).encode())
    await console("articles/import/finish/", list=json.dumps(paths).encode())


async def beside(rig, figures):
    async with rig.server() as server, streams.members(rig, server, streams.MEMBERS) as people:
        largest = Console(rig, server, LARGEST, 1)
        second = Console(rig, server, slug_of(2), 1 + rig.size.members_by_tenant[0])
        for name, job, console in (
            ("40 reports of a month", reports, largest),
            ("The planner", planner, largest),
            ("10 MB of the audit export", audit_export, largest),
            (f"Importing {rig.size.members:,} members", import_members, second),
            (f"Importing {ARTICLES:,} articles", import_articles, second),
        ):
            if figures.only in name:
                await _measure(figures, name, job(console), people)


async def _measure(figures, name, job, people):
    async def once_streams_run():
        await asyncio.sleep(1)
        began = time.monotonic()
        await job
        return time.monotonic() - began

    running = asyncio.create_task(once_streams_run())
    heard = await streams.talk(people, lambda _: not running.done())
    whole, gap = sum(each.whole for each in heard), max(each.longest_gap_ms for each in heard)
    p50, p99 = streams.first_text(heard)
    figures.say(
        f"{name}: {await running:.1f} s. {whole} of {len(heard)} replies whole, longest gap {gap:.0f} ms, "
        f"first text p50 {p50:.0f} ms, p99 {p99:.0f} ms",
        whole == len(heard) and gap < STALL_MS,
    )
