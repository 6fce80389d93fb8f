"""Members come, ask, read pages and leave, for a long time."""

import asyncio
import statistics
import time

from benchmarks.scale import streams
from benchmarks.scale.rig import browser, megabytes
from benchmarks.scale.sizes import LARGEST

PAGES = ["", "admin/pools/", "admin/pools/1/live/", "admin/pools/1/report/", "admin/members/", "admin/articles/"]
FLAT = 0.03  # growth in the second half, as a share of the memory at its start


async def soak(rig, figures, minutes, count):
    async with rig.server() as server:
        began, samples, turns, whole = time.monotonic(), [], 0, 0
        while time.monotonic() - began < minutes * 60:
            async with streams.members(rig, server, count) as people:
                talking = asyncio.create_task(streams.talk(people, lambda asked: asked < 4))
                for page in PAGES:
                    async with rig.http.get(f"{server.url}/t/{LARGEST}/{page}", headers=browser(1)) as response:
                        assert response.status == 200, page
                        await response.read()
                heard = await talking
            turns, whole = turns + len(heard), whole + sum(each.whole for each in heard)
            samples.append(megabytes(server))
    tenths = [statistics.median(samples[len(samples) * n // 10 :][: max(1, len(samples) // 10)]) for n in range(10)]
    figures.say(f"{count} members for {minutes:g} minutes: {turns:,} turns, {whole:,} whole", whole == turns)
    line = f"MB in each tenth of the time: {', '.join(f'{each:.0f}' for each in tenths)}"
    figures.say(line, tenths[-1] <= tenths[4] * (1 + FLAT))
