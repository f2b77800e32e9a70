from pathlib import Path

import pytest

from pytest_tfcompat.fix import writing


@pytest.fixture
def fix(tmp_path, monkeypatch, command):
    """Writes the files, runs `fix --write` twice, and returns the first result with the files as they are then."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writing, "cache_folder", lambda: tmp_path / ".cache")
    (tmp_path / ".git").mkdir()

    def run(files, *arguments):
        for name, content in files.items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        words = ("fix", *(arguments or ("2.15", "2.22")), ".", "--write")
        result = command(*words)
        result.files = {name: Path(name).read_bytes() for name in files}
        result.text = {name: data.decode(errors="replace") for name, data in result.files.items()}
        command(*words)
        assert {name: Path(name).read_bytes() for name in files} == result.files
        return result

    return run
