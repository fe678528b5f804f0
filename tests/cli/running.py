"""Run the command inside the test's own process."""

import json

from click.testing import CliRunner

from cfl_opt.cli.main import main

MANAMANA = ("--text", "manamana", "--unit", "char", "-k", "8")


def run(*arguments, status=0, **options):
    outcome = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
    assert outcome.exit_code == status, outcome.output
    return outcome


def as_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)
