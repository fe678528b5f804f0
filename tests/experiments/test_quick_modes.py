import pandas as pd
import pytest
from matplotlib import image

from experiments.__main__ import main, script_names


@pytest.mark.parametrize("name", script_names())
def test_quick_mode_writes_its_table_and_figure(name, tmp_path):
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
