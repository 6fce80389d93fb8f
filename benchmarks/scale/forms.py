"""The console's forms, posted by the largest tenant's admin. Each round undoes what it can of its own changes."""

import re
import secrets
from collections import defaultdict

from bs4 import BeautifulSoup

from benchmarks.scale import text
from benchmarks.scale.pages import ARGUMENT, REQUESTS, path_of, timed
from benchmarks.scale.rig import browser
from benchmarks.scale.sizes import LARGEST

TENANT = "t/<slug:tenant>/"
LEFT_OUT = {
    "admin/sign-in/": "needs Microsoft Entra",
    "admin/pools/N/busy-shift/": "only in the demo",
    "admin/articles/import/": "timed beside streams",
    "admin/members/import/": "timed beside streams",
}
NOW = {"agreed": 10**6, "when": "now"}


def _general(path):
    """The same for a route and for any address that it matches."""
    return re.sub(r"(?<=/)\d+(?=/)", "N", ARGUMENT.sub(r"\1/N", path))


class Admin:
    def __init__(self, rig, server):
        self.rig, self.url, self.times = rig, f"{server.url}/t/{LARGEST}/", defaultdict(list)

    async def post(self, path, answers=302, **fields):
        """A form that is refused answers 200. Returns the number in the address that it leads to."""
        response, _, milliseconds = await timed(self.rig, "POST", self.url + path, headers=browser(1), data=fields)
        assert response.status == answers, (path, response.status)
        self.times[_general(path)].append(milliseconds)
        return next(iter(re.findall(r"/(\d+)/$", response.headers.get("Location", ""))), None)

    async def page(self, path):
        return (await timed(self.rig, "GET", self.url + path, headers=browser(1)))[1].decode()

    async def newest(self, path, pattern):
        return max(map(int, re.findall(pattern, await self.page(path))))


async def _people(admin, name):
    await admin.post("admin/teams/", name=name)
    team = await admin.newest("admin/teams/", r"teams/(\d+)/")
    await admin.post(f"admin/teams/{team}/", name=f"{name} renamed")
    email = f"{name}@made-up.example"
    await admin.post("admin/members/new/", 200, email=email, role="agent")
    member = f"admin/members/{await admin.newest(f'admin/members/?q={name}@', r'members/([0-9]+)/')}/"
    await admin.post(member, role="agent", team=team)
    await admin.post(f"{member}invite/", 200)
    for step in ("withdraw", "deactivate", "reactivate", "revoke-tokens"):
        await admin.post(f"{member}{step}/")
    await admin.post("admin/members/invite/", 200)
    await admin.post(f"admin/teams/{team}/delete/")
    await admin.post("tokens/", 200, label=name)
    await admin.post(f"tokens/{await admin.newest('tokens/', r'tokens/([0-9]+)/')}/revoke/")


async def _knowledge(admin, name, number):
    written = {"title": name, "body": text.article(name), "published": "on"}
    article = f"admin/articles/{await admin.post('admin/articles/new/', **written)}/"
    seen = BeautifulSoup(await admin.page(article), "lxml").select_one("[name=seen]")["value"]
    await admin.post(article, **written | {"body": text.article(f"{name} again"), "seen": seen})
    await admin.post("admin/articles/try/", 200, question=text.question(number))
    await admin.post(f"{article}publish/", published="no")
    await admin.post(f"{article}delete/")
    instructions = "admin/articles/instructions/"
    for wording in ("Be brief", "Be kind"):
        await admin.post(instructions, text=f"{wording}, {name}.")
    await admin.post(f"{instructions}{await admin.newest(instructions, r'([0-9]+)/restore/')}/restore/")
    review = f"admin/reviews/{admin.rig.facts['review']}/"
    await admin.post(review, resolve="")
    await admin.post(review, reopen="")


async def _settings(admin, name):
    await admin.post("admin/actions/new/", name=name, text="Say it again.")
    action = f"admin/actions/{await admin.newest('admin/actions/', r'actions/([0-9]+)/')}/"
    await admin.post(action, name=name, text="Say it once more.")
    await admin.post(f"{action}remove/")
    await admin.post("admin/helpdesk/", pattern=f"https://{name}.example/{{ticket}}")
    await admin.post("admin/privacy/retention/", 200, days=10)  # which counts what would go, and asks
    await admin.post("admin/privacy/numbers/", label=name, prefix="LY", length=8)
    await admin.post(f"admin/privacy/numbers/{await admin.newest('admin/privacy/', r'numbers/([0-9]+)/')}/remove/")


async def _pools(admin, name):
    limits = {"strategy": "least-loaded", "max_sessions": 1, "users_per_session": 80, "turns_per_session": 8}
    spare = f"admin/pools/{await admin.post('admin/pools/new/', name=name, grant=1, **limits)}/"
    await admin.post(f"{spare}settings/", name=f"{name} renamed", grant=1, **limits)
    await admin.post("admin/pools/routes/", default=1, **{"team-1": ""})
    await admin.post(f"{spare}delete/")
    for step in ("pause", "resume"):
        await admin.post(f"admin/pools/1/{step}/")
    await admin.post("admin/pools/1/apply/", turns_per_session=80)
    await admin.post("admin/pools/1/rebalance/", **NOW)


async def _for_good(admin):
    """What a large pool can have done to it only once."""
    session = f"admin/pools/1/sessions/{await admin.newest('admin/pools/1/', r'sessions/([0-9]+)/')}/"
    await admin.post(f"{session}drain/", **NOW)
    await admin.post(f"{session}delete/")
    await admin.post("admin/pools/1/rotate/", **NOW)
    await admin.post("admin/pools/1/doctor/")


async def forms(rig, figures):
    leavers = [member for member, slug in rig.facts["members"] if slug == LARGEST][-1 - REQUESTS :]
    async with rig.server() as server:
        admin = Admin(rig, server)
        for number, leaver in enumerate(leavers):
            name = f"n{secrets.token_hex(4)}"
            await _people(admin, name)
            await _knowledge(admin, name, number)
            await _settings(admin, name)
            await _pools(admin, name)
            await admin.post(f"admin/privacy/erase/{leaver}/", email=f"m{leaver}@{LARGEST}.example")
            if not number:
                admin.times.clear()
        await _for_good(admin)
        for route in (route for route in rig.facts["routes"] if route.startswith(TENANT)):
            path = _general(route.removeprefix(TENANT))
            if path not in admin.times and not path.startswith(tuple(LEFT_OUT)):
                response, _, _ = await timed(rig, "GET", server.url + path_of(route, rig.facts), headers=browser(1))
                if response.status == 405:
                    figures.not_timed(f"POST {path}")
    for path, times in admin.times.items():
        figures.request(f"POST {path}", times)
