import shutil

import pytest

import cfl_opt as cfl
from cfl_opt.display.solution import write_solution

SCREENS = {
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "phone": {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def windows(browser):
    return {name: browser.new_page(offline=True, **screen) for name, screen in SCREENS.items()}


@pytest.fixture
def screen():
    """A test may parametrise this."""
    return "laptop"


@pytest.fixture
def visit(windows, screen, tmp_path):
    """Opens the page of a path or a result offline, and fails the test on any error or request."""
    page, trouble = windows[screen], []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "request": lambda request: request.url.startswith("file:") or trouble.append(request),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def visit(shown, link=""):
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        write = cfl.LambdaPath.save_html if isinstance(shown, cfl.LambdaPath) else write_solution
        write(shown, file)
        page.mouse.move(0, 0)
        page.goto(file.as_uri() + link)
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
        return page

    yield visit
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert not trouble
