from pathlib import Path

import pytest

from pytest_tfcompat.fix import writing


def files_in(folder):
    paths = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    return {
        name: path.read_bytes() for name, path in named.items() if not name.startswith(".") and "pycache" not in name
    }


@pytest.fixture
def fix(tmp_path, monkeypatch, command):
    """Writes the files, runs `fix --write` twice, and returns the first result with all files as they are then."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writing, "cache_folder", lambda: tmp_path / ".cache")
    (tmp_path / ".git").mkdir()

    def run(files, *arguments):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        words = ("fix", *(arguments or ("2.15", "2.22")), ".", "--write")
        result = command(*words)
        result.files = files_in(tmp_path)
        result.text = {name: data.decode(errors="replace") for name, data in result.files.items()}
        command(*words)
        assert files_in(tmp_path) == result.files
        return result

    run.files_in = files_in
    return run
