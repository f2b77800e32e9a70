import gzip
import itertools

import msgspec
import pytest

from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.model.setup import parse_setup
from pytest_tfcompat.sources.survey.table import Column, Table

COLUMNS = {
    "1.9.0-cpu": {"a": "x", "b": "y"},
    "1.10.1-cpu": {"a": "x", "b": "z", "c": "y"},
    "2.16.2+tf-keras-cpu": {"a": "x", "é": "é"},
}
OLD, NEXT, LAST = map(parse_setup, COLUMNS)


def store(path, columns):
    for env, cells in columns:
        path.write_bytes(Table(str, path).with_column(Column(env, "code"), cells))
    return Table(str, path)


def test_each_column_reads_back_as_it_was_stored(tmp_path):
    table = store(tmp_path / "t", COLUMNS.items())
    assert {str(env): table.column(env) for env in table.columns} == COLUMNS
    assert table.differing(OLD, NEXT) == {"b": ("y", "z"), "c": (None, "y")}
    assert table.differing(LAST, LAST) == {}
    assert table.known("b") == ["y", "z"]
    assert table.get("a", parse_setup("1.0.1-cpu")) is None


def test_rows_are_found_in_whichever_block_they_lie(tmp_path):
    cells = {f"k{number:04}": str(number % 7) for number in range(2500)}
    table = store(tmp_path / "t", [(str(OLD), cells), (str(NEXT), {**cells, "k1000": "new"})])
    assert table.column(OLD) == cells
    assert table.keys_from("k") == sorted(cells)
    assert table.differing(OLD, NEXT) == {"k1000": ("6", "new")}
    assert [table.get(key, OLD) for key in ("a", "k1000x", "z")] == [None] * 3


def test_the_bytes_do_not_depend_on_the_order_of_recording(tmp_path):
    for number, order in enumerate(itertools.permutations(COLUMNS.items())):
        store(tmp_path / str(number), order)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_recording_again_leaves_nothing_of_the_old_column(tmp_path):
    store(tmp_path / "again", [("1.9.0-cpu", {"a": "old", "gone": "old"}), *COLUMNS.items()])
    store(tmp_path / "once", COLUMNS.items())
    assert (tmp_path / "again").read_bytes() == (tmp_path / "once").read_bytes()


def test_there_is_room_for_more_environments_than_a_machine_word_has_bits(tmp_path):
    table = store(tmp_path / "t", [(f"2.{minor}.0-cpu", {"a": str(minor // 2)}) for minor in range(70)])
    assert [table.get("a", env) for env in table.columns] == [str(minor // 2) for minor in range(70)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is damaged"),
        (b"version https://git-lfs", "is damaged"),
        (msgspec.msgpack.encode({"format": 2, "blocks": [gzip.compress(b'{"keys": 3}')]}), "is damaged"),
        (msgspec.msgpack.encode({"format": 2, "blocks": [gzip.compress(b'{"keys": ["a"]}')]}), "is damaged"),
        (msgspec.msgpack.encode({"format": 2, "blocks": [b"x"]}), "is damaged"),
        (msgspec.msgpack.encode({"format": 3, "blocks": {}}), "has format 3.*upgrade"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_is_refused(tmp_path, content, words):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(TfcompatError, match=words):
        Table(str, tmp_path / "t").get("a", OLD)
