"""The workspace in Chromium: what it downloads, and how long it keeps a typist waiting."""

import asyncio
import gzip
import shutil

from playwright.async_api import async_playwright

from benchmarks.scale import text
from benchmarks.scale.rig import CSRF
from benchmarks.scale.sizes import LARGEST, cookie_of

FLAGS = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
SHOW_500_TURNS = "() => (thread.scrollTop = 0, document.querySelectorAll('.turn').length >= 500)"
WATCH_TASKS = """() => {
    thread.scrollTop = thread.scrollHeight;
    window.longTasks = [];
    const note = (list) => longTasks.push(...list.getEntries().map((each) => Math.round(each.duration)));
    new PerformanceObserver(note).observe({ type: "longtask" });
}"""


async def workspace(rig, figures):
    if not (program := shutil.which("chromium")):
        figures.not_timed("the workspace, since Chromium is not installed")
        return
    async with rig.server() as server, async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=program, args=FLAGS)
        page, responses = await chromium.new_page(), []
        cookies = {"sessionid": cookie_of(1), "csrftoken": CSRF}
        await page.context.add_cookies([{"name": name, "value": cookies[name], "url": server.url} for name in cookies])
        page.on("response", lambda response: responses.append(response))
        await page.goto(f"{server.url}/t/{LARGEST}/c/{rig.facts['long_thread']}/", wait_until="networkidle")
        assets = [each for each in responses if each.url.endswith((".js", ".css"))]
        size = sum([len(gzip.compress(await each.body())) for each in assets])
        figures.say(f"Script and CSS: {size / 1000:.0f} KB compressed, in {len(assets)} files", size < 150_000)
        await _type_while_streaming(page, figures)
        await chromium.close()


async def _type_while_streaming(page, figures):
    await page.wait_for_function(SHOW_500_TURNS, timeout=120_000)
    await asyncio.sleep(1)
    await page.fill("#question", text.question(1))
    await page.press("#question", "Enter")
    await page.wait_for_selector(".turn[data-status=running]", state="attached")
    await page.evaluate(WATCH_TASKS)
    await page.keyboard.type(typed := text.question(2)[:60], delay=50)
    await page.wait_for_selector(".turn[data-status=running]", state="detached")
    assert await page.input_value("#question") == typed
    tasks = await page.evaluate("longTasks")
    figures.say(f"Typing while a reply streams into 500 turns: {len(tasks)} tasks over 50 ms {tasks or ''}", not tasks)
