"""A screenshot of the explorer on the sample text. It needs Playwright and Chromium."""

import shutil
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

import cfl_opt as cfl
from cfl_opt.plots import captions
from experiments import common

PAGE = "docs/pictures.md"
MINUTES = 0.7


def main(argv: common.Argv = None) -> None:
    options = common.parser(__doc__).parse_args(argv)
    if find_spec("playwright") is None:
        raise common.NeedsData('the screenshot needs Playwright: run pip install ".[dev]"')
    text = (files("cfl_opt") / "data" / "sample.txt").read_text("utf-8")
    path = cfl.lambda_path(cfl.Corpus.from_texts([text[:150] if options.quick else text]))
    path.save_html(page := options.out / "explorer.html")
    table = pd.DataFrame(captions.segment_rows(path), columns=captions.SEGMENT_HEADERS)
    common.publish(options.out, "explorer", table)
    photograph(page, options.out / "explorer.png")


def photograph(page: Path, picture: Path) -> None:
    """At λ = 1, after a click on the second string of the dictionary."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        if not Path(chromium or playwright.chromium.executable_path).exists():
            raise common.NeedsData("the screenshot needs Chromium: run playwright install chromium")
        browser = playwright.chromium.launch(executable_path=chromium)
        window = browser.new_page(viewport={"width": 1100, "height": 840}, offline=True)
        window.goto(f"{page.resolve().as_uri()}#lam=1")
        window.locator("#dictionary .string").nth(1).click()
        window.screenshot(path=picture)
    print(f"wrote {picture}")


if __name__ == "__main__":
    main()
