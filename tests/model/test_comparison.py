import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.comparison import InvalidKind, classify, parse_kinds
from pytest_tfcompat.model.explanation import Explanation, Rewrite
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.route import nearest_recorded
from pytest_tfcompat.model.setup import InvalidSetup, parse_setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.model.values import differences, same_value
from pytest_tfcompat.wording.values import show

OUTCOMES = ("value", "error", "crash", "timeout", "absent", "unstable", "skipped", "not-run")
TABLE = """
value    -      broken        broken        broken        removed       - - -
error    fixed  -             error-changed error-changed error-changed - - -
crash    fixed  error-changed -             error-changed error-changed - - -
timeout  fixed  error-changed error-changed -             error-changed - - -
absent   added  error-changed error-changed error-changed -             - - -
unstable - - - - - - - -
skipped  - - - - - - - -
not-run  - - - - - - - -
"""


def array(content, dtype="float32"):
    return {"$array": content, "dtype": dtype, "shape": [len(content)]}


def history(**values):
    return {parse_setup(f"{name[1:].replace('_', '.')}.0-cpu"): Observation("value", v) for name, v in values.items()}


@pytest.mark.parametrize("row", TABLE.strip().splitlines())
def test_every_pair_of_outcomes(row):
    before, *kinds = row.split()
    assert [classify(Observation(before), Observation(after)) or "-" for after in OUTCOMES] == kinds


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (Observation("value", 1), Observation("value", 2), "value-changed"),
        (Observation("error", type="A"), Observation("error", type="B"), "error-changed"),
        (Observation("error", message="a"), Observation("error", message="b"), "message-changed"),
        (Observation("timeout", message="1 s"), Observation("timeout", message="2 s"), None),
        (Observation("value", 1), Observation("value", 1, warnings=("w",)), "warning-added"),
        (Observation("value", 1, warnings=("w",)), Observation("value", 1), None),
    ],
)
def test_one_outcome_in_two_forms(before, after, kind):
    assert classify(before, after) == kind


@pytest.mark.parametrize(
    ("before", "after", "paths"),
    [
        (0.7, 0.699999988, []),
        (1e-7, 1e-8, [""]),
        (1, 1.0, [""]),
        (1, True, [""]),
        (array([1.0, 1e-9]), array([1.000001, -1e-9]), []),
        (array([1.0], "float64"), array([1.000001], "float64"), ["[0]"]),
        (array([1.0], "float16"), array([1.001], "float16"), []),
        (array([1.0]), array([1.0], "float64"), ["dtype"]),
        (array([1.0]), array([1.0, 2.0]), ["shape"]),
        (array([1e30, 1.0]), array([1e30, 2.0]), ["[1]"]),
        (array([{"$float": "nan"}]), array([{"$float": "nan"}]), []),
        (array([{"$float": "nan"}]), array([0.0]), ["[0]"]),
        ({"a": [1, {"b c": 2}], "gone": 0}, {"a": [1, {"b c": 3}], "new": 0}, ['a[1]["b c"]', "gone", "new"]),
    ],
)
def test_where_values_differ(before, after, paths):
    assert [difference.path for difference in differences(before, after)] == paths


def test_a_tolerance_replaces_the_dtypes_own():
    assert same_value(array([1.0]), array([1.001]), 0.01)
    assert not same_value(1.0, 1.0000001, 0)


TAGS = st.sampled_from(["$array", "$summary", "$set", "$dict", "$float", "$bytes", "$complex", "dtype", "shape", "a"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TAGS, inner, max_size=3),
    max_leaves=8,
)


@given(JSON, JSON)
def test_comparison_is_reflexive_and_symmetric_even_for_mangled_tags(one, other):
    assert same_value(one, one)
    assert same_value(one, other) == same_value(other, one) == (not differences(one, other))
    assert "\n" not in show(one)


@pytest.mark.parametrize(
    ("start", "end", "last_same", "first_changed"),
    [("2.1", "2.11", "2.9", "2.10"), ("2.1", "2.2", "2.1", "2.2"), ("2.11", "2.1", "2.10", "2.9")],
)
def test_the_change_that_arrives_is_dated_and_not_one_that_was_undone(start, end, last_same, first_changed):
    subject = Subject(id="x", history=history(v2_1="a", v2_2="b", v2_9="a", v2_10="c", v2_11="c"))
    change = change_between(subject, parse_setup(f"{start}.0-cpu"), parse_setup(f"{end}.0-cpu"))
    assert (change.last_same.series, change.first_changed.series) == (last_same, first_changed)


def test_a_fix_holds_only_where_it_gave_the_old_result():
    fix = Rewrite("", "", history(v1_0="old", v1_1="other", v1_2="old"))
    subject = Subject(id="x", history=history(v1_0="old", v1_2="new"), explanations=(Explanation(fixes=(fix,)),))
    assert [env.series for env in change_between(subject, *subject.history).remedy.holds_on] == ["1.0", "1.2"]


@pytest.mark.parametrize(
    ("fixed", "result_of", "holds_on"), [("right", ["1.0"], ["1.2"]), ("ignored", [], ["1.2"]), ("other", [], [])]
)
def test_a_fix_may_get_past_an_error_to_an_older_result(fixed, result_of, holds_on):
    _, start, end = seen = history(v1_0="right", v1_1="ignored", v1_2="")
    seen[end] = Observation("error", type="ValueError")
    explanation = Explanation(fixes=(Rewrite("", "", history(v1_2=fixed)),))
    remedy = change_between(Subject(id="x", history=seen, explanations=(explanation,)), start, end).remedy
    assert [env.series for env in (remedy.result_of if remedy else ())] == result_of
    assert [env.series for env in (remedy.holds_on if remedy else ())] == holds_on


@pytest.mark.parametrize(
    ("env", "value", "nearest"),
    [
        ("2.11.0-cpu", "z", "2.10.0-cpu"),
        ("2.9.0rc1-cpu", "b", "2.9.0-cpu"),
        ("2.9.0rc1-cpu", "z", "2.1.0-cpu"),
        ("2.9.0-gpu", "z", "2.9.0-cpu"),
        ("2.0.0-cpu", "z", "None"),
    ],
)
def test_the_nearest_record(env, value, nearest):
    recorded = history(v2_1="a", v2_9="b", v2_10="c")
    assert str(nearest_recorded(recorded, parse_setup(env), Observation("value", value), None)) == nearest


def test_kinds_as_people_type_them():
    assert parse_kinds(" Broken, value_changed ") == {"broken", "value-changed"}
    with pytest.raises(InvalidKind, match="'brokn'"):
        parse_kinds("brokn")


@given(st.integers(0, 30), st.integers(0, 30), st.sampled_from(["", "+tf-keras"]), st.sampled_from(["cpu", "gpu"]))
def test_an_environment_id_reads_back(major, minor, variant, device):
    text = f"{major}.{minor}.0{variant}-{device}"
    assert str(parse_setup(text)) == text


@pytest.mark.parametrize("text", ["", "1.15", "x-cpu", "1.15.5-tpu"])
def test_not_an_environment_id(text):
    with pytest.raises(InvalidSetup):
        parse_setup(text)
