"""The page in a real browser, and its charts in matplotlib."""

import io
import os
import shutil

import numpy as np
import pytest

import coincide as co

WIDTHS = {"laptop": 1280, "tablet": 768, "phone": 340}
OUTSIDE_ITS_CARD = """() => [...document.querySelectorAll('section *')].filter(element => {
  const box = element.getBoundingClientRect();
  const card = element.closest('section').getBoundingClientRect();
  return box.width && (box.left < card.left || box.right > card.right);
}).map(element => element.outerHTML.slice(0, 200))"""


@pytest.fixture(scope="module")
def browser():
    if "san.so" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("Chromium hangs with a sanitizer preloaded")
    api = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with api.sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=next(found, None))
        except api.Error as error:
            pytest.skip(f"no Chromium to open the page in: {error.message.splitlines()[0]}")
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and afterwards checks that it fetched nothing and nothing complained."""
    page, events, path = browser.new_page(), [], tmp_path / "shown.html"
    page.on("request", lambda request: events.append(request.url))
    for event in ("console", "dialog", "pageerror"):
        page.on(event, events.append)

    def show(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert events == [path.as_uri()]


def assert_fits(page):
    for name, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert page.evaluate(OUTSIDE_ITS_CARD) == [], name


def test_the_example(show, example):
    report = co.report(example, judges=["rater-01"], fail_under=0.8)
    page, found = show(report.to_html()), report.to_dict()
    assert_fits(page)
    for part in ("coefficients", "judges", "labels", "raters", "drift", "coincidence"):
        assert page.locator(f"section.{part} figure").is_visible()
    assert page.locator("section.raters circle").count() == 22
    assert page.locator("section.raters path").count() == 1
    assert found["items"]["disputed"][0]["item"] in page.inner_text("section.items")

    # The axis runs from 0 to 1, so the marks can be read off the screen.
    alpha, track = found["coefficients"]["krippendorff_alpha"], page.locator(".track").nth(1)
    whole, line = track.bounding_box(), track.locator(".interval").bounding_box()
    ends = (np.array([line["x"], line["x"] + line["width"]]) - whole["x"]) / whole["width"]
    assert ends == pytest.approx([alpha["low"], alpha["high"]], abs=0.005)


@pytest.mark.parametrize("form", ["to_html", "_repr_html_"])
def test_hostile_text_stays_text(show, run, hostile, form):
    """A notebook's fragment has no content policy to fall back on."""
    report = co.Report.from_json(run("report", *hostile, "--json").out)
    page = show(
        '<meta charset="utf-8"><link rel="icon" href="data:,">' * (form != "to_html")
        + getattr(report, form)()
    )
    assert page.locator("script, img, b, [onerror]").count() == 0
    text = page.inner_text("body")
    for written in (
        "<script>alert(1)</script>",
        "</style></svg><b>&amp;",
        '<i>"label"</i>',
        "是的",
    ):
        assert written in text
    assert_fits(page)


def test_a_large_pool_makes_a_small_page(show):
    rng = np.random.default_rng(0)
    items = np.repeat(np.arange(40_000), 5)
    raters = (items * 7 + np.tile(np.arange(5) * 4001, 40_000)) % 20_000
    labels = np.where(rng.random(len(items)) < 0.7, items % 40, rng.integers(40, size=len(items)))
    names = np.char.add("<&>" * 100, np.arange(20_000).astype(str)).astype(object)
    data = {"item": items, "rater": names[raters], "label": labels}
    html = co.report(co.Ratings.from_long(data)).to_html()
    assert len(html) < 2_000_000
    assert_fits(show(html))


def test_figures_show_the_same_data(example):
    pytest.importorskip("matplotlib")
    report = co.report(example, judges=["rater-01"])
    figures, found = report.figures(), report.to_dict()
    assert set(figures) == {"coefficients", "judges", "labels", "raters", "drift", "coincidence"}
    bars = [bar.get_width() for bar in figures["labels"].axes[0].patches]
    assert bars == pytest.approx([row["share"] for row in found["labels"]])
    marks = [line.get_xdata()[0] for line in figures["coefficients"].axes[0].lines]
    assert marks == [row["value"] for row in found["coefficients"].values()]


@pytest.mark.filterwarnings("ignore:Glyph")
def test_figures_draw_hostile_labels(run, hostile):
    pytest.importorskip("matplotlib")
    figures = co.Report.from_json(run("report", *hostile, "--json").out).figures()
    for name, figure in figures.items():
        figure.savefig(drawn := io.StringIO(), format="svg")
        assert (r"$\frac$" in drawn.getvalue()) == (name in ("labels", "coincidence"))
