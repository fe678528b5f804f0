import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import image

from experiments.__main__ import main, script_names, scripts


@pytest.mark.slow
@pytest.mark.parametrize("name", script_names())
def test_quick_mode_writes_its_table_and_figure(name, tmp_path):
    if name == "explorer" and not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    main([name, "--quick", "--out", str(tmp_path)])
    tables = [pd.read_csv(file) for file in tmp_path.glob("*.csv")]
    figures = [image.imread(file) for file in tmp_path.glob("*.png")]
    assert any(len(table) and {"machine", "versions"} <= set(table) for table in tables)
    assert figures or name.startswith("benchmark_")
    assert all(figure.std() > 0 for figure in figures)


def test_an_unknown_script_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["nonesuch", "--out", str(tmp_path)])
    assert "no script nonesuch" in capsys.readouterr().err


def test_the_list_gives_each_script_its_page_and_time(capsys):
    main(["--list"])
    lines = [line.split()[:4] for line in capsys.readouterr().out.splitlines()]
    assert ["first_figure", "docs/results.md", "6", "s"] in lines
    for name, script in scripts().items():
        assert (Path(__file__).parents[2] / script.page).is_file() and script.minutes, name


def test_a_missing_text_ends_in_one_line(tmp_path):
    (tmp_path / "alice29.txt").write_text("another book")
    with pytest.raises(SystemExit, match=r"convergence: .*alice29\.txt has the wrong checksum"):
        main(["convergence", "--data", str(tmp_path), "--out", str(tmp_path)])
