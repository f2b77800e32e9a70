"""What goes into a dataset, what comes out, and how it is configured."""


def case_filter_with_not_equal(tf, eager):
    """Dataset.filter(lambda x: x != 1)"""
    return [int(x) for x in tf.data.Dataset.range(3).filter(lambda x: x != 1)]


def fix_filter_with_not_equal(tf, eager):
    """The filter never did anything: remove it to keep the data that you had."""
    return [int(x) for x in tf.data.Dataset.range(3)]


TFCOMPAT_filter_with_not_equal = {
    "symbols": ["tf.data.Dataset.filter", "tf.Tensor"],
    "steps": [
        {
            "release": "1.7",
            "title": "Eager mode arrives, but a dataset cannot be looped over",
            "cause": """
                `Dataset` (data/ops/dataset_ops.py) has no `__iter__`. A loop needs
                `tf.contrib.eager.Iterator(dataset)`.
            """,
        },
        {
            "release": "1.8",
            "title": "A dataset can be looped over in eager mode",
            "cause": "`Dataset` (data/ops/dataset_ops.py) gains `__iter__`, which returns an `EagerIterator`.",
            "patterns": [
                {
                    "call": "tf.data.Dataset().__iter__",
                    "confidence": "high",
                    "match": ["for x in tf.data.Dataset.range(3): pass"],
                    "no_match": ["for x in tf.contrib.eager.Iterator(tf.data.Dataset.range(3)): pass"],
                }
            ],
        },
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "Dataset.filter(lambda x: x != 1) begins to drop elements",
            "cause": """
                In 1.x `!=` compares identity, so it is always True and nothing is dropped. With 2.x's tensor equality
                (`enable_tensor_equality` in framework/ops.py) it compares values, and the filter begins to work.
            """,
            "impact": "results",
            "fixes": ["fix_filter_with_not_equal"],
            "edits": {
                "when": "needed",
                "define": "tf.compat.v1.disable_tensor_equality()",
                "caution": (
                    "In the whole process == then compares tensors by identity, which is seldom what was meant."
                ),
            },
            "patterns": [
                {
                    "call": ["arg.__eq__", "tf.Tensor().__eq__"],
                    "inside": "fn tf.data.Dataset().filter",
                    "unless": {"call": "v1.{disable_v2_behavior,disable_tensor_equality}", "same_program": True},
                    "confidence": "high",
                    "match": ["tf.data.Dataset.range(9).filter(lambda x: x != 1)"],
                    "no_match": ["tf.data.Dataset.range(9).filter(lambda x: tf.not_equal(x, 1))"],
                }
            ],
        },
    ],
}


def case_generator_yields_other_dtype(tf, eager):
    """from_generator with an integer type, when the generator yields a float"""
    return [x.numpy() for x in tf.data.Dataset.from_generator(lambda: iter([1.5]), tf.int32)]


def fix_generator_yields_other_dtype(tf, eager):
    """Yield values of the declared type, or pass `output_shapes` as well."""
    return [x.numpy() for x in tf.data.Dataset.from_generator(lambda: iter([1.5]), tf.int32, tf.TensorShape([]))]


TFCOMPAT_generator_yields_other_dtype = {
    "symbols": ["tf.data.Dataset.from_generator"],
    "steps": [
        {
            "release": "1.7",
            "title": "Eager mode arrives, but a dataset cannot be looped over",
            "cause": """
                `Dataset` (data/ops/dataset_ops.py) has no `__iter__`. A loop needs
                `tf.contrib.eager.Iterator(dataset)`.
            """,
        },
        {
            "release": "1.8",
            "title": "A dataset can be looped over in eager mode",
            "cause": "`Dataset` (data/ops/dataset_ops.py) gains `__iter__`, which returns an `EagerIterator`.",
            "patterns": [
                {
                    "call": "tf.data.Dataset().__iter__",
                    "confidence": "high",
                    "match": ["for x in tf.data.Dataset.range(3): pass"],
                    "no_match": ["for x in tf.contrib.eager.Iterator(tf.data.Dataset.range(3)): pass"],
                }
            ],
        },
        {
            "release": "2.4",
            "title": "from_generator refuses a float for an integer type instead of truncating it",
            "cause": """
                `from_generator` converted each value with NumPy, which truncates. For a single type without
                `output_shapes` it now uses `structure.normalize_element`, which refuses a float for an integer.
            """,
            "impact": "fails",
            "fixes": ["fix_generator_yields_other_dtype"],
            "patterns": [
                {
                    "call": "tf.data.Dataset.from_generator",
                    "passes": {"output_types|1": "tf.{int,uint}*"},
                    "omitted": "output_shapes|2",
                    "confidence": "low",
                    "match": ["tf.data.Dataset.from_generator(rows, tf.int32)"],
                    "no_match": ["tf.data.Dataset.from_generator(rows, tf.int32, shapes)"],
                }
            ],
        },
    ],
}


def case_numpy_iterator_writable(tf, eager):
    """Changing an array from as_numpy_iterator in place"""
    batch = next(tf.data.Dataset.as_numpy_iterator(tf.data.Dataset.from_tensors([2.0, 4.0])))
    batch /= 2
    return batch


def fix_numpy_iterator_writable(tf, eager):
    """Copy the array before you change it."""
    batch = next(tf.data.Dataset.as_numpy_iterator(tf.data.Dataset.from_tensors([2.0, 4.0]))).copy()
    batch /= 2
    return batch


TFCOMPAT_numpy_iterator_writable = {
    "symbols": ["tf.data.Dataset.as_numpy_iterator"],
    "steps": [
        {
            "release": "2.5",
            "title": "The arrays from as_numpy_iterator are read-only",
            "cause": """
                They were copies. `_NumpyIterator.__next__` in data/ops/dataset_ops.py now shares the tensor's memory,
                and marks the array read-only.
            """,
            "impact": "fails",
            "fixes": ["fix_numpy_iterator_writable"],
            "patterns": [
                {
                    "call": "*.as_numpy_iterator",
                    "confidence": "low",
                    "match": ["tf.data.Dataset.range(9).as_numpy_iterator()"],
                    "no_match": ["iter(tf.data.Dataset.range(9))"],
                }
            ],
            "finds_fix": """
                The fix keeps the iterator and copies an element that it yields. The scan cannot tell which elements are
                changed in place, or copied first.
            """,
        }
    ],
}


def case_options_set_in_place(tf, eager):
    """Setting an option on the object that dataset.options() returns"""
    data = tf.data.Dataset.range(2)
    tf.data.Dataset.options(data).experimental_deterministic = False
    return data.options().experimental_deterministic


def fix_options_set_in_place(tf, eager):
    """Fill a new `tf.data.Options()`, and apply it with `with_options`."""
    options = tf.data.Options()
    options.experimental_deterministic = False
    return tf.data.Dataset.range(2).with_options(options).options().experimental_deterministic


def fix_options_set_in_place_removed(tf, eager):
    """The assignment never did anything: remove it to keep the behaviour that you had."""
    return tf.data.Dataset.range(2).options().experimental_deterministic


TFCOMPAT_options_set_in_place = {
    "symbols": ["tf.data.Dataset.options", "tf.data.Options"],
    "patterns": [
        {
            "set": ["tf.data.Dataset().options().**", "tf.data.Dataset.options().**"],
            "confidence": "high",
            "match": [
                "tf.data.Dataset.range(9).options().experimental_deterministic = False",
                "tf.data.Dataset.range(9).options().experimental_distribute.auto_shard_policy = policy",
            ],
            "no_match": ["tf.data.Options().experimental_deterministic = False"],
        }
    ],
    "steps": [
        {
            "release": "1.12",
            "title": "Dataset.options arrives, without experimental_deterministic",
            "cause": """
                The new `Options` (data/ops/dataset_ops.py) has no such option. `Dataset.options` builds a new object
                for each call, so an attribute that was set on one is missing from the next.
            """,
        },
        {
            "release": "1.13",
            "title": "The option experimental_deterministic exists, but setting it on dataset.options() is lost",
            "cause": """
                `Options` (data/ops/dataset_ops.py) gains the option. `Dataset.options` builds a new object for each
                call, so the next call gives the default, None.
            """,
        },
        {
            "release": "2.3",
            "title": "An option that is set on dataset.options() now takes effect",
            "cause": """
                `DatasetV2.options` (data/ops/dataset_ops.py) returned a merged copy, so the assignment was lost. It now
                returns the dataset's own object.
            """,
            "impact": "results",
            "fixes": ["fix_options_set_in_place_removed"],
        },
        {
            "release": "2.5",
            "title": "Setting an option on dataset.options() raises",
            "cause": """
                Options are now stored in the dataset's graph, and `DatasetV2.options` (data/ops/dataset_ops.py) returns
                a frozen copy.
            """,
            "impact": "fails",
            "fixes": ["fix_options_set_in_place"],
        },
    ],
}


def case_output_shapes(tf, graph):
    """Reading a dataset's output_shapes and output_types"""
    data = tf.data.Dataset.range(4).batch(2)
    return {"shape": data.output_shapes.as_list(), "dtype": data.output_types.name}


def fix_output_shapes(tf, v1, graph):
    """Use `get_output_shapes` and `get_output_types` from `tf.compat.v1.data`, or read `element_spec`."""
    data = tf.data.Dataset.range(4).batch(2)
    return {"shape": v1.data.get_output_shapes(data).as_list(), "dtype": v1.data.get_output_types(data).name}


TFCOMPAT_output_shapes = {
    "symbols": ["tf.data.Dataset"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "A dataset no longer has output_shapes and output_types",
            "cause": """
                In 2.x `tf.data.Dataset` is `DatasetV2` (data/ops/dataset_ops.py), which describes its elements with
                `element_spec` only.
            """,
            "impact": "fails",
            "fixes": ["fix_output_shapes"],
            "edits": [{"replace": "tf.compat.v1.data.get_$member($owner)"}],
            "patterns": [
                {
                    "use": "tf.data.Dataset().output_{shapes,types,classes}",
                    "confidence": "high",
                    "match": ["tf.data.Dataset.range(9).batch(2).output_shapes"],
                    "no_match": ["tf.data.Dataset.range(9).element_spec", "v1.data.Dataset.range(9).output_shapes"],
                    "also": {
                        "use": ["tf.data.*Dataset", "tf.data.*Dataset.*", "tf.data.experimental.*"],
                        "same_program": True,
                    },
                }
            ],
        }
    ],
}
