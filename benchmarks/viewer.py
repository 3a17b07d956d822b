"""Frames a second of the whole page under software rendering, as a ratio to those of the aircraft with no scenery.

Run from the repository's root, with Chromium on PATH: python -m benchmarks.viewer [low|high]
"""

import os
import sys
import time

from tests.support.browser import FlownPage, chromium, watched_page
from tests.support.browser_pilot import pilot_of
from tests.support.browser_server import stepped_server

WIDTH, HEIGHT = 960, 540
ROUNDS, ROUND_S, SETTLING_S = 3, 3.0, 1.0

COUNT_FRAMES = """() => {
  const { view } = hingeline;
  const kept = [view.fleet.group, view.world.sun, view.world.skylight];
  const scenery = view.world.scene.children.filter(each => !kept.includes(each));
  window.showScenery = shown => shown ? view.world.scene.add(...scenery) : view.world.scene.remove(...scenery);
  window.drawnFrames = 0;
  view.on("drawn", () => { drawnFrames++; view.invalidate(); });
}"""


def fly_in_real_time(flown, seconds):
    start = last = time.perf_counter()
    while last - start < seconds:
        time.sleep(1 / 30)
        before, last = last, time.perf_counter()
        flown.server.step(last - before)


def measure(flown, devtools, with_scenery):
    """Frames drawn, seconds passed and the processor seconds of all Chromium's processes."""

    def counters():
        processes = devtools.send("SystemInfo.getProcessInfo")["processInfo"]
        return flown.page.evaluate("drawnFrames"), time.perf_counter(), sum(each["cpuTime"] for each in processes)

    flown.page.evaluate("shown => { showScenery(shown) }", with_scenery)
    fly_in_real_time(flown, SETTLING_S)
    before = counters()
    fly_in_real_time(flown, ROUND_S)
    return [after - earlier for earlier, after in zip(before, counters(), strict=True)]


def main(quality="low"):
    print(f"The trainer at {WIDTH}x{HEIGHT}, {quality} quality, on {os.cpu_count()} cores")
    print("start    frames/s  bare frames/s  ratio  CPU ms a frame  draw calls  triangles  canvas")
    with chromium() as browser:
        devtools = browser.new_browser_cdp_session()
        for start in ("runway", "air"):
            with stepped_server(pilot_of(start=start)) as server, watched_page(browser, WIDTH, HEIGHT) as page:
                flown = FlownPage(page, server, f"?quality={quality}")
                page.evaluate(COUNT_FRAMES)
                rounds = [measure(flown, devtools, False) + measure(flown, devtools, True) for _ in range(ROUNDS)]
                drawn = page.evaluate("hingeline.view.renderer.info.render")
                canvas = page.evaluate(
                    "(({ width, height }) => `${width}x${height}`)(hingeline.view.renderer.domElement)"
                )
            bare_frames, bare_s, _, frames, seconds, cpu_s = map(sum, zip(*rounds, strict=True))
            rate, bare_rate = frames / seconds, bare_frames / bare_s
            print(
                f"{start:8} {rate:8.1f} {bare_rate:14.1f} {rate / bare_rate:6.2f} {1000 * cpu_s / frames:15.0f}"
                f" {drawn['calls']:11} {drawn['triangles']:10}  {canvas}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
