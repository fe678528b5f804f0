import pytest

import cfl_opt as cfl


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cfl.read_corpus(tmp_path / name, **options)

    return read
