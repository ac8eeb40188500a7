"""The page in Chromium, with nothing beside it."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from made_up import AWKWARD, ReportTest, side
from report import page

QUIET = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
HOSTILE = f"</title><img src=x onerror=alert(1)> {AWKWARD}"


def start_browser():
    options = webdriver.ChromeOptions()
    for argument in QUIET + ("--no-sandbox",) * (os.geteuid() == 0):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def set_width(browser, width):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})


class Page(ReportTest):
    def test_it_loads_whole_with_no_error_and_no_network_and_fits_a_phone(self):
        study = self.study(workloads=(HOSTILE,), collectors=("serial", AWKWARD), threads=(1, 2, 4),
                           heaps=(1, 2))
        self.report(study)
        address = (study / "report.html").rename(self.scratch() / "alone.html").as_uri()
        browser = self.enterContext(start_browser())
        browser.get(address)

        def value(expression):
            return browser.execute_script(f"return {expression}")

        self.assertEqual(browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
        asked = {each["params"]["request"]["url"] for each in events
                 if each["method"] == "Network.requestWillBeSent"
                 and each["params"]["documentURL"] == address}
        self.assertEqual({url for url in asked if not url.startswith("data:")}, {address})
        self.assertEqual(value("[...document.images].map(image => image.naturalWidth > 0)"),
                         [True] * len(list(study.glob("figures/*.svg"))))
        self.assertEqual(value("document.scripts.length"), 0)
        self.assertEqual(value("document.querySelector('h1').textContent"), f"Made up: {HOSTILE}")
        self.assertEqual(value("document.querySelector('h2').textContent"), "Findings")
        for width in (1280, 360):
            set_width(browser, width)
            self.assertLessEqual(value("document.documentElement.scrollWidth"), width)

    def test_the_verdict_and_the_ranking_of_nineteen_sides_fit_the_first_screen(self):
        sides = [side(f"jdk{number}-parallel", "parallel", number) for number in range(8, 26)]
        self.outline(self.sides(side("parallel"), *sides, slowness=lambda cell: len(cell["collector"])))
        path = self.scratch() / "report.html"
        path.write_bytes(page.render(self.made, {chart.name: b"" for chart in self.parts[0].charts}))
        browser = self.enterContext(start_browser())
        set_width(browser, 1280)
        browser.get(path.as_uri())
        ranking = browser.find_element("css selector", ".ranking table").rect
        self.assertLessEqual(ranking["y"] + ranking["height"], 800)
        self.assertLessEqual(ranking["x"] + ranking["width"], 1280)
        self.assertIn("parallel, is fastest", browser.find_element("css selector", ".verdict").text)
