"""`sweep dashboard`, in real Chromium, on results whose counts are known because the test wrote them."""

import functools
import http.server
import json
import shutil
import threading

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

pytestmark = pytest.mark.browser
HOSTILE = '</script><img src=x onerror="window.hacked=1"><b id=injected>\'${x}`\\ é'
DAMAGE = {"pattern": "whole-shards", "words": HOSTILE, "cores": [[1, 0], [1, 1]], "classes": [], "intervals": []}
CURVE = [[-4, -2, 0.001, 0.5, 0], [1, 2, 0.25, 64, 9], [2, 4, 0, 0, 0]]


def night(broken):
    """Each op has 40 vectors of each dtype. When `broken`, relu's float32 ones fail; frac's first always does."""
    for op in ["abs", "frac", "relu"]:
        for dtype in ["bfloat16", "float32"]:
            for size in range(1, 41):
                memory = {"strategy": "BLOCK", "orientation": "ROW_MAJOR", "grid": {"y": 2, "x": 2}}
                vector = {"op": op, "dtype": dtype, "shape": [64 * size, 64], "memory": memory}
                result = {"status": "pass", "pcc": 0.999995, "max_ulp_error": 0.5}
                if broken and (op, dtype) == ("relu", "float32"):
                    result = {"status": "fail", "stage": "op", "pcc": 0.7, "message": HOSTILE, "damage": DAMAGE}
                elif (op, dtype, size) == ("frac", "float32", 1):
                    result = {"status": "crash", "message": "killed by SIGSEGV"}
                elif (op, dtype, size) == ("abs", "float32", 1) and not broken:
                    result["error_curve"] = CURVE
                yield {"vector": vector, **result}
    for size, (status, text) in enumerate([("invalid", HOSTILE), ("not_run", "__proto__")], 1):
        vector = {"op": "relu", "shape": [size, 32], "memory": "DRAM"}
        yield {"vector": vector, "status": status, "rule": "too-many-shards", "message": text}


def store(sweep, results, *flags):
    (sweep.folder / "night.jsonl").write_text("\n".join(map(json.dumps, results)))
    sweep("import", "night.jsonl", *flags)


@pytest.fixture(scope="module")
def site(module_sweep):
    card = ["--device", "ttnn", "--chip", "n150", "--runtime", "0.59.0"]
    store(module_sweep, night(broken=False), *card, "--night", "first")
    store(module_sweep, night(broken=True), "--device", "model", "--chip", "n150")
    store(module_sweep, night(broken=False), *card, "--night", "second")
    store(module_sweep, night(broken=True), *card, "--night", "third", "--tag", HOSTILE)
    module_sweep("dashboard", "--out", "site")
    return module_sweep.folder / "site"


@pytest.fixture(scope="module")
def chromium():
    if not shutil.which("chromedriver"):
        pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    # The sandbox cannot start as root. No name resolves, so the pages are shown to need no network.
    for flag in ["headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,900", "no-proxy-server"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, driver, site):
        self.driver = driver
        self.address = (site / "index.html").as_uri()

    def wait(self, script):
        WebDriverWait(self.driver, 60, 0.02).until(lambda driver: driver.execute_script(f"return {script}"))

    def settle(self):
        self.wait("document.querySelector('main').dataset.address === location.hash")

    def open(self, place=""):
        self.driver.get("about:blank")
        self.driver.get(self.address + place)
        self.settle()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click(self, text):
        self.driver.find_element(By.XPATH, f"//*[self::a or self::button][contains(., '{text}')]").click()
        self.settle()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.driver.execute_script(script, selector)

    def column(self, number):
        return self.texts(f".table > div tbody td:nth-child({number})")


@pytest.fixture
def page(chromium, site):
    yield Page(chromium, site)
    assert chromium.get_log("browser") == []


def test_the_first_screen_says_what_ran_how_it_went_what_changed_and_why(page):
    page.open()
    assert page.texts("h1") == ["ttnn 0.59.0 on n150"]
    assert page.texts(".big, .fraction") == ["82.9%", "199 of 240 passed"]
    assert page.texts(".headline .badge") == ["▼ 16.7 points"]
    assert page.texts(".changes a") == ["newly failing40"]
    finding = page.texts(".finding h3")[0]
    assert finding.startswith("relu gives wrong values in float32") and "new" in finding and "a guess" in finding
    assert page.driver.execute_script("return document.querySelector('.finding h3').offsetTop") < 700


def test_the_trend_leaves_out_other_devices(page):
    page.open()
    page.wait("document.querySelector('.chart .dot')")
    assert page.texts(".chart .dot") == [
        "run 1 (first): 99.6%, 239 of 240",
        "run 3 (second): 99.6%, 239 of 240",
        "run 4 (third): 82.9%, 199 of 240",
    ]


def test_ops_sort_and_filter(page):
    page.open()
    assert page.column(1) == ["relu", "frac", "abs"]
    assert page.column(3) == ["40 of 80", "79 of 80", "80 of 80"]
    page.click("Pass rate")
    assert page.column(1) == ["abs", "frac", "relu"]
    page.click("Failed")
    page.click("Failed")
    assert page.column(5) == ["40", "1", "0"]
    page.find("input").send_keys("FR")
    assert page.column(1) == ["frac"]


def test_an_op_has_its_heat_map_spreads_and_rules(page):
    page.open()
    page.click("relu")
    assert page.texts(".heat th") == ["bfloat16TILE", "float32TILE", "BLOCKROW_MAJOR", "DRAMinterleaved"]
    assert page.texts(".cell") == ["✓ 100%40 of 40", "✕ 0%0 of 40", "no verdict0 of 1 judged", "\N{EN DASH}"]
    bins = [node.get_attribute("title") for node in page.driver.find_elements(By.CSS_SELECTOR, ".bin:has(.bar)")]
    assert bins == [
        "≥0.99999: 40 passed, 0 failed",
        "≥0.5: 0 passed, 40 failed",
        "≤0.5: 40 passed, 0 failed",
        "none: 0 passed, 40 failed",
    ]
    assert page.texts(".tally li")[0].startswith("too-many-shards")
    page.find("a.cell").click()
    page.settle()
    assert page.texts("[role=status]") == ["40 of 41 vectors"]


def test_error_against_input_comes_from_the_latest_run_that_has_it(page):
    page.open("#/op/abs")
    page.wait("document.querySelector('.stretch')")
    assert page.texts(".stretch.bad") == ["1 to 2: ULP error up to 64, 9 wrong"]
    assert "From run 3" in page.find("main").text
    Select(page.find("select")).select_by_visible_text("Absolute error")
    page.wait("document.querySelector('.stretch')")
    assert page.texts(".stretch.bad") == ["1 to 2: absolute error up to 0.25, 9 wrong"]


def test_filters_of_failures_survive_a_reload_and_the_back_button(page):
    page.open("#/vectors")
    assert page.column(2) == ["relu"] * 40 + ["frac"]
    Select(page.find("[name=status]")).select_by_value("crash")
    assert page.column(2) == ["frac"]
    page.driver.refresh()
    page.settle()
    page.find("td a").click()
    page.settle()
    assert page.texts(".message") == ["killed by SIGSEGV"]
    page.driver.back()
    page.settle()
    assert page.column(2) == ["frac"]
    page.find("input").send_keys("no such thing")
    assert page.column(2) == []


def test_a_failure_has_its_history_cores_and_rerun_line(page, module_sweep):
    vector = module_sweep.sql("SELECT id FROM facts WHERE run = 4 AND status = 'fail'")[7]["id"]
    page.open(f"#/vector/{vector}")
    assert page.texts(".history li") == ["✓1", "✓3", "✕4"]
    assert page.texts(".core.wrong") == ["✕1", "✕3"]
    assert page.texts(".core.right") == ["0", "2"]
    assert len(page.texts(".core")) == 64
    page.click("Copy")
    page.wait("document.querySelector('.copyable button').textContent === 'Copied'")
    page.click("Overview")
    page.find("input").send_keys(Keys.CONTROL, "v")
    assert page.find("input").get_property("value") == f"sweep run --vector {vector[:12]} --device ttnn --chip n150"


def test_hostile_text_stays_text_on_every_page(page, module_sweep):
    vector = module_sweep.sql("SELECT id FROM facts WHERE run = 4 AND status = 'fail'")[0]["id"]
    for place in ["", "#/findings", "#/op/relu", "#/vectors", f"#/vector/{vector}", "#/runs"]:
        page.open(place)
        assert "</script><img src=x" in page.texts("main")[0], place
        assert page.texts("main img, #injected") == []
        assert page.driver.execute_script("return window.hacked") is None
    page.open()
    assert HOSTILE in page.texts(".tag")
    assert page.texts(".tally li") == ["__proto__1"]


@pytest.mark.parametrize("place", ["#/op/<img src=x>", "#/vector/0", "#/constructor", "#/op/%zz"])
def test_an_address_that_leads_nowhere_says_so(page, place):
    page.open(place)
    assert len(page.texts(".problem")) == 1
    assert page.texts("main img") == []


def test_the_theme_switches_and_is_remembered(page):
    page.open()
    before = page.find("body").value_of_css_property("background-color")
    page.find("#theme").click()
    page.open("#/runs")
    assert page.find("body").value_of_css_property("background-color") != before


def test_it_opens_from_a_web_server_under_any_path(page, site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        page.address = f"http://127.0.0.1:{server.server_port}/site/"
        page.open("#/op/frac")
        server.shutdown()
    assert page.texts(".fraction") == ["79 of 80 passed"]


def test_a_real_run_on_the_model_is_named_as_one_and_pages_through_its_failures(page, sweep):
    sweep("run", "--op", "hardswish", "--sharded", "--fault", "readback-order", status=1)
    sweep("dashboard", "--out", "a folder #1")
    page.address = (sweep.folder / "a folder #1" / "index.html").as_uri()
    page.open("#/vectors")
    assert "no hardware ran" in page.texts("#device")[0]
    assert len(page.column(1)) == 100
    while page.texts(".more"):
        page.click("Show more")
    assert sorted(page.column(1)) == sorted(row["id"][:8] for row in sweep.sql("SELECT id FROM facts WHERE red"))
    last = page.column(1)[-1]
    page.click(last)
    assert page.texts(".copyable code")[0].startswith(f"sweep run --vector {last}")
    assert page.texts(".core.wrong")


def test_a_run_without_a_verdict_is_not_shown_as_green(page, sweep):
    store(sweep, list(night(broken=False))[-2:])
    sweep("dashboard", "--out", ".")
    page.address = (sweep.folder / "index.html").as_uri()
    for place in ["#/findings", "#/op/relu", "#/vectors", "#/runs", ""]:
        page.open(place)
        assert page.texts(".problem") == []
    assert page.texts(".title > .badge, .big") == ["!No vector has a verdict", "\N{EN DASH}"]


def test_a_site_is_replaced_whole_and_other_files_are_kept(sweep):
    store(sweep, night(broken=True))
    sweep("dashboard", "--out", "site")
    (sweep.folder / "site" / "junit.xml").write_text("mine")
    store(sweep, list(night(broken=False))[:1])
    sweep("dashboard", "--out", "site")
    assert {path.name for path in (sweep.folder / "site").iterdir()} == {"index.html", "junit.xml", "sweep-files"}
    assert [path.name for path in sweep.folder.glob("site/*/op-*")] == ["op-0.data.js"]


def test_bad_input_changes_nothing(sweep):
    assert "no database" in sweep("dashboard", "--out", "site", status=2).stderr
    store(sweep, night(broken=False))
    assert "no run 9" in sweep("dashboard", "--out", "site", "--base", 9, status=2).stderr
    assert not (sweep.folder / "site").exists()
    assert "night.jsonl" in sweep("dashboard", "--out", "night.jsonl", status=2).stderr
    (sweep.folder / "index.html").write_text("mine")
    assert "would be overwritten" in sweep("dashboard", "--out", ".", status=2).stderr
    assert (sweep.folder / "index.html").read_text() == "mine"


def test_targets_stand_side_by_side_and_the_first_screen_says_what_was_mended_and_whose_the_rest_is(sweep, chromium):
    store(sweep, night(broken=True), "--device", "ttnn", "--chip", "n150", "--runtime", "0.78.0")
    store(sweep, night(broken=False), "--device", "ttnn", "--chip", "n150", "--runtime", "0.81.1")
    (sweep.folder / "owners.json").write_text(json.dumps({"owners": [{"where": "op = 'relu'", "owner": HOSTILE}]}))
    sweep("dashboard", "--out", "new")
    sweep("dashboard", "--out", "old", "--run", 1, "--owners", "owners.json")
    page = Page(chromium, sweep.folder / "new")
    page.open()
    assert "Mended since an earlier release" in page.find("main").text
    page.open("#/targets")
    assert page.texts(".big") == ["82.9%", "99.6%"]
    page = Page(chromium, sweep.folder / "old")
    page.open()
    assert HOSTILE in page.texts("main")[0]
    assert chromium.get_log("browser") == []


def test_the_accuracy_page_draws_the_curves_before_and_after(sweep, chromium):
    for fault in ([], ["--fault", "truncate-store"]):
        sweep("run", "--op", "tanh", "--suite", "exhaustive", *fault)
    sweep("dashboard", "--out", "site", "--base", 1)
    page = Page(chromium, sweep.folder / "site")
    page.open("#/accuracy")
    assert "less accurate" in page.find("main").text
    assert page.texts(".legend") == ["run 2run 1"]
    assert chromium.get_log("browser") == []


def test_a_finding_whose_vectors_mostly_pass_now_is_shown_with_its_count(sweep, chromium):
    later = [
        then if then["vector"]["shape"][0] <= 64 * 3 else now
        for then, now in zip(night(broken=True), night(broken=False), strict=True)
    ]
    store(sweep, night(broken=True), "--device", "ttnn", "--chip", "n150", "--runtime", "0.78.0")
    store(sweep, later, "--device", "ttnn", "--chip", "n150", "--runtime", "0.81.1")
    sweep("dashboard", "--out", "site")
    page = Page(chromium, sweep.folder / "site")
    page.open()
    assert "37 of 40 pass now" in page.find("main").text
