import math

REQUEST_TARGET_MS = 100


def percentile(values, percent):
    """By nearest rank."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


class Figures:
    """Prints each figure as it is taken, and remembers what missed its target or was left out."""

    def __init__(self, only):
        self.only, self.misses, self.place = only, [], ""

    def heading(self, title):
        self.place = title
        print(f"\n## {title}", flush=True)

    def say(self, line, holds=True):
        print(line if holds else f"{line}  MISS", flush=True)
        if not holds:
            self.misses.append(f"{self.place}: {line.strip()}")

    def not_timed(self, what):
        self.say(f"Not timed: {what}", holds=False)

    def request(self, name, times, cpu=None):
        p95 = percentile(times, 95)
        server = "" if cpu is None else f"CPU {cpu:4.0f}  "
        self.say(f"{server}p50 {percentile(times, 50):5.0f}  p95 {p95:5.0f} ms  {name}", p95 < REQUEST_TARGET_MS)
