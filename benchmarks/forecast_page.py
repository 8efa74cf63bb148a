"""From the click on "Run the forecast" to the drawn chart, in Chromium, against a real server with warm workers.

Arguments: the numbers of facilities to try. By default, 200.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from playwright.sync_api import Page, sync_playwright

from ml.port.layouts.sources import write_geojson
from ml.port.layouts.synthetic import synthetic_terminal

CLICKS = 5
# The time from the click until the frame after the curves were put on the page, in milliseconds.
CLICK_TO_CHART = """button => new Promise(done => {
    const start = performance.now();
    const look = () => document.querySelectorAll("#strategies path.js-line").length >= 4
        ? requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))) : setTimeout(look, 5);
    button.click();
    look();
})"""
# What is typed, and whether the previous forecast's schedule is allowed to finish first.
CASES: dict[str, tuple[dict[str, str], bool]] = {
    "24 hours": ({}, True),
    "24 hours, while a schedule is being searched": ({}, False),
    "24 hours, closure order (simulator)": ({"closures-radius_m": "300"}, True),
    "7 days (simulator)": ({"hours": "168"}, True),
}


def main(arguments: list[str]) -> None:
    with _server() as (address, user), sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_context(base_url=address, locale="en-GB").new_page()
        page.set_default_timeout(300_000)
        page.goto("/")
        page.fill("[name=username]", user["user"])
        page.fill("[name=password]", user["password"])
        page.keyboard.press("Enter")
        page.wait_for_url(address)
        print(f"{'':<46}{'facilities':>11}{'median ms':>11}{'worst ms':>10}{'schedule s':>12}")
        for nodes in map(int, arguments or ["200"]):
            layout = json.dumps(write_geojson(synthetic_terminal(nodes, 0, "container"))).encode()
            made = page.request.post(
                "/api/terminals/",
                headers={"Authorization": f"Token {user['token']}"},
                multipart={"datum": "wgs84", "file": {"name": "t.json", "mimeType": "text/json", "buffer": layout}},
            )
            for name, (fields, waits) in CASES.items():
                # The first click is not timed: the workers may still be loading or compiling.
                times = [_click(page, made.json()["id"], fields, wind, waits) for wind in range(CLICKS + 1)][1:]
                charts, schedules = zip(*times, strict=True)
                schedule = f"{median(schedules):.1f}" if waits else ""
                print(f"{name:<46}{nodes:>11}{median(charts):>11.0f}{max(charts):>10.0f}{schedule:>12}", flush=True)
                page.wait_for_selector("#schedule [role=status]", state="detached")


def _click(page: Page, terminal: int, fields: dict[str, str], wind: int, waits: bool) -> tuple[float, float]:
    """Milliseconds to the four curves and, if it `waits`, seconds to the schedule."""
    page.goto(f"/forecasts/new/?terminal={terminal}")
    page.select_option("[name=facility]", index=5)
    page.select_option("[name=goods]", "3108")
    for name, value in (fields | {"wind_speed_ms": str(3 + wind)}).items():
        page.locator(f"[name={name}]").evaluate("(box, value) => (box.value = value)", value)
    start = time.perf_counter()
    to_chart = page.get_by_role("button", name="Run the forecast").evaluate(CLICK_TO_CHART)
    if waits:
        page.wait_for_selector("#schedule [role=status]", state="detached")
    return to_chart, time.perf_counter() - start


@contextmanager
def _server() -> Iterator[tuple[str, dict[str, str]]]:
    """On a data folder of its own. Gives its address, and an operator's name, password and token."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        environment["BREAKWATER_DATA"] = folder
        command = [sys.executable, "-m", "portal"]
        user = subprocess.check_output([*command, "adduser", "timer", "--role", "operator", "--json"], env=environment)
        serve = [*command, "serve", "--port", "0"]
        with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(match[0] for line in server.stdout or () if (match := re.search(r"http://\S+", line)))
                yield address, json.loads(user)
            finally:
                server.terminate()
