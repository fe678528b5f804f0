import shutil
from fractions import Fraction

import pytest
from playwright.sync_api import sync_playwright

import cfl_opt as cfl

MARKUP = ["</script><script>window.hit=1</script>", "<img/src=x/onerror=window.hit=1>", "&amp;"]
A, B, C = MARKUP
CORPUS = cfl.Corpus.from_tokens(
    [[A, A, B, B, A, A, B, A, B], [C, "{{7*7}}", "中文", C, "{{7*7}}"]], ids=["<i>one", "two"]
)


@pytest.fixture(scope="module")
def path():
    return cfl.lambda_path(CORPUS, k=3, threads=1)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a path's page offline, and fails the test on any error or request."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request))

    def visit(path):
        path.save_html(tmp_path / "path.html")
        page.goto((tmp_path / "path.html").as_uri())
        return page

    yield visit
    page.close()
    assert not trouble


def lam_of(page):
    return Fraction(page.inner_text("#lam").split()[0])


def test_the_page_follows_the_keyboard(visit, path):
    page = visit(path)
    page.focus("#slider")
    seen, cursors = [], set()
    for key in ["Home", "ArrowRight", *["PageUp"] * 5, "End"]:
        page.keyboard.press(key)
        lam = lam_of(page)
        result = path.result(lam)
        assert Fraction(page.inner_text("#cost").split()[0]) == result.objective
        assert float(page.inner_text("#lp")) == pytest.approx(path.lp.objective(lam))
        gap = float(page.inner_text("#gap").rstrip("%")) / 100
        assert gap == pytest.approx(path.integrality_gap(lam).low, rel=0.01)
        assert page.locator("#text .string").count() == result.pointer_count
        seen.append(lam)
        cursors.add(page.locator(".cursor").first.get_attribute("transform"))
    assert seen[0] == 0
    assert seen == sorted(set(seen))
    assert len(cursors) == len(seen)


def test_every_segment_shows_its_dictionary_as_text(visit, path):
    page = visit(path)
    page.press("#slider", "Home")
    for segment in path.segments:
        shown = page.locator("#dictionary .label").all_text_contents()
        assert sorted(shown) == sorted(map(" ".join, segment.cover.dictionary))
        page.press("#next", "Enter")
    assert page.locator(".heading").all_text_contents() == ["<i>one", "two"]
    assert page.evaluate("window.hit") is None
    assert page.locator("img, i").count() == 0


@pytest.mark.parametrize("action", ["hover", "focus"])
def test_pointing_at_a_string_lights_up_its_uses(visit, path, action):
    page = visit(path)
    page.press("#slider", "Home")
    getattr(page.locator("#dictionary .string").first, action)()
    assert page.locator("#text .lit").all_text_contents() == [A] * 5


def test_an_open_path_says_so(visit):
    page = visit(cfl.lambda_path(CORPUS, k=3, time_limit=0))
    assert "not proved" in page.inner_text("#range")
    assert "between" in page.inner_text("#gap")


def test_a_single_lam_without_the_lp(visit):
    page = visit(cfl.lambda_path(CORPUS, k=3, low=2, high=2, lp=False, threads=1))
    assert lam_of(page) == 2
