"""Checks a Playwright page with axe-core's default rules, as it stands: open a dialog first to check that."""

from pathlib import Path

SOURCE = Path(__file__).parent / "vendor/axe-core/axe.min.js"
THEMES = ("light", "dark")
# Preloading would fetch the style sheets, which the CSP may refuse. Colours in mid-transition would be misjudged.
RUN = """async () => {
    const ending = document.getAnimations().filter((each) => each.effect.getTiming().iterations !== Infinity);
    await Promise.allSettled(ending.map((each) => each.finished));
    const { violations } = await axe.run(document, { preload: false, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map((n) => `${id} at ${n.target}: ${n.failureSummary}`));
}"""


def violations(page):
    """One line for each faulty element in each theme."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {SOURCE.read_text()}\n}}")  # not a script tag, which the CSP forbids
    found = []
    for theme in THEMES:
        page.emulate_media(color_scheme=theme)
        found += [f"{theme}: {line}" for line in page.evaluate(RUN)]
    page.emulate_media(color_scheme="null")
    return found


def assert_accessible(page):
    found = violations(page)
    assert not found, "\n".join([page.url, *found])
