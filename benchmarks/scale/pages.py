"""Every route that answers GET. They come from the URL configuration, so a new page is timed or reported."""

import re
import time
from datetime import UTC, datetime, timedelta

from benchmarks.scale import text
from benchmarks.scale.rig import METRICS_TOKEN, browser, cpu_seconds
from benchmarks.scale.sizes import LARGEST

REQUESTS = 20
PATIENCE_SECONDS = 3  # a slow page is asked for fewer times
ARGUMENT = re.compile(r"([\w-]+)/<[^>]+>")

LEFT_OUT = {
    "api/v1/": "the API has a part of its own",
    "demo/": "only in the demo",
    "entra/": "needs Microsoft Entra",
    "account/microsoft/": "needs Microsoft Entra",
    "t/<slug:tenant>/admin/sign-in/mappings/": "needs Microsoft Entra",
    "t/<slug:tenant>/admin/audit/export/": "a long download, timed beside streams",
    "t/<slug:tenant>/admin/pools/<int:pk>/planner/result/": "a long job, timed beside streams",
    "t/<slug:tenant>/admin/pools/size/": "timed below, with its arguments",
    "admin/autocomplete/": "no form uses it",
    "admin/r/": "no model has an address",
    "admin/(?P<url>": "the admin site's 404",
    "admin/^(?P<app_label>": "timed below",
}
SAME_FOR_EVERY_MODEL = ("<path:object_id>/", "<path:object_id>/history/")  # timed below, for one
_TODAY = datetime.now(UTC).date()
_CONSOLE = f"/t/{LARGEST}/admin/"
VARIANTS = [
    *(f"{_CONSOLE}pools/1/report/?period={period}" for period in ("day", "month")),
    f"{_CONSOLE}pools/size/?head_count=500&users_per_session=80",
    f"{_CONSOLE}usage/?first={_TODAY - timedelta(days=30)}&last={_TODAY}",
    *(f"{_CONSOLE}members/?{query}" for query in ("page=last", "q=m19", "state=uninvited")),
    *(f"{_CONSOLE}articles/?{query}" for query in ("page=200", f"q={text.WORDS[50]}")),
    f"{_CONSOLE}reviews/?resolved&page=60",
    *(
        f"{_CONSOLE}audit/?{query}"
        for query in (
            "before=20000",
            "action=member.deactivated",
            "action=member.changed&actor=m1@",
            "via=page&member=m77@",
            f"first={_TODAY - timedelta(days=20)}&last={_TODAY - timedelta(days=19)}",
            "via=api&action=member.changed",
        )
    ),
    "/admin/chat/",
    "/admin/chat/turn/1/",
    "/admin/chat/turn/1/history/",
    "/admin/chat/turn/?tenant__id__exact=1",
    "/admin/chat/turn/?tenant__id__exact=40",
    "/admin/chat/turn/?status__exact=running",
    "/admin/chat/conversation/?tenant__id__exact=1",
    "/admin/pools/usage/?tenant__id__exact=1",
    *(f"/admin/pools/usage/?q={request_id}" for request_id in ("made-up-7", "nowhere")),
    *(f"/admin/tenants/auditentry/?q={code}" for code in ("member.changed", "member.deactivated", "nowhere")),
    *(f"/admin/{table}/?q=m19" for table in ("tenants/membership", "tenants/user", "pools/placement")),
    "/healthz",
    "/metrics",
]


def path_of(route, facts):
    """None for a page about a row of a table that is empty."""
    if route.startswith("admin/") and "<path:object_id>" in route:
        row = facts["first_rows"][".".join(route.split("/")[1:3])]
        return row and "/" + route.replace("<path:object_id>", str(row))
    by_word_before = {
        "t": LARGEST,
        "c": facts["long_thread"],
        "invite": facts["invitation"],
        "reset": facts["reset"],
        "ticket": "T-150",
        "actions": facts["action"],
        "reviews": facts["review"],
        "members": 2,
        "erase": 2,
        "user": 2,
    }
    return "/" + ARGUMENT.sub(lambda found: f"{found[1]}/{by_word_before.get(found[1], 1)}", route)


async def timed(rig, method, url, **options):
    """The response, its body, and the milliseconds until the last byte."""
    began = time.perf_counter()
    async with rig.http.request(method, url, allow_redirects=False, **options) as response:
        body = await response.read()
    return response, body, (time.perf_counter() - began) * 1000


async def repeated(once):
    times = []
    while len(times) < REQUESTS and sum(times) < PATIENCE_SECONDS * 1000:
        times.append(await once())
    return times


async def pages(rig, figures):
    routes = [route for route in rig.facts["routes"] if not route.startswith(tuple(LEFT_OUT))]
    routes = [route for route in routes if not route.endswith(SAME_FOR_EVERY_MODEL)]
    paths = dict.fromkeys([*filter(None, (path_of(route, rig.facts) for route in routes)), *VARIANTS])
    async with rig.server() as server:
        for path in (path for path in paths if figures.only in path):
            await _page(rig, figures, server, path)


async def _page(rig, figures, server, path):
    headers = browser(1) | ({"Authorization": f"Bearer {METRICS_TOKEN}"} if path == "/metrics" else {})
    first, _, _ = await timed(rig, "GET", server.url + path, headers=headers)  # which also compiles its templates
    if first.status == 405 or (first.status == 403 and path.startswith("/admin/")):
        return  # it takes only POST, or the admin site does not offer it
    if first.status >= 400 or first.headers.get("Location", "").startswith("/sign-in/"):
        figures.not_timed(f"{path} answers {first.status}")
        return

    async def once():
        response, _, milliseconds = await timed(rig, "GET", server.url + path, headers=headers)
        assert response.status == first.status, path
        return milliseconds

    before = cpu_seconds(server)
    times = await repeated(once)
    cpu = (cpu_seconds(server) - before) * 1000 / len(times)
    figures.request(path[:80] if first.status == 200 else f"{path} (a redirect)", times, cpu)
