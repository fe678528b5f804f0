import shlex
import sys

import pytest

from cfl_opt.validation.commands import split_words

ON_WINDOWS = {
    r".\solver.exe {}": [r".\solver.exe", "{}"],
    r'"C:\Program Files\s.exe" -o out\ #1': [r"C:\Program Files\s.exe", "-o", "out\\", "#1"],
    r"""py 'my tools\s.py' --in="D:\a b\" {}""": ["py", r"my tools\s.py", "--in=D:\\a b\\", "{}"],
    r"\\server\share\solver.exe": [r"\\server\share\solver.exe"],
}


@pytest.mark.parametrize("command", ON_WINDOWS)
def test_windows_keeps_its_backslashes(command, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert split_words(command) == ON_WINDOWS[command]


def test_elsewhere_a_command_splits_as_in_a_shell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    command = r"""./my\ solver -c "print(\"a\")" '\n' "" #1"""
    assert split_words(command) == shlex.split(command)
