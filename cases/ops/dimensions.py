"""Computing with dimensions, and matching them between operands."""


def case_arithmetic_on_an_unknown_dimension(tf):
    """Multiplying a dimension that is not known, such as the batch size"""
    shape = tf.TensorShape([None, 4])
    return tf.TensorShape([shape[0] * shape[1]]).as_list()


def fix_arithmetic_on_an_unknown_dimension(tf):
    """`shape.dims[i]` still gives a `Dimension`. For the size at run time, use `tf.shape(x)[i]`."""
    shape = tf.TensorShape([None, 4])
    return tf.TensorShape([shape.dims[0] * shape.dims[1]]).as_list()


TFCOMPAT_arithmetic_on_an_unknown_dimension = {
    "symbols": ["tf.TensorShape", "tf.Tensor.shape", "tf.compat.v1.Dimension"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "Arithmetic on an unknown dimension fails, because it is None",
            "cause": """
                Indexing a `TensorShape` gave `Dimension(None)`, whose sums and products are unknown too. With 2.x
                behaviour `TensorShape.__getitem__` gives None itself.
            """,
            "impact": "fails",
            "fixes": ["fix_arithmetic_on_an_unknown_dimension"],
            "edits": {
                "when": "needed",
                "define": "tf.compat.v1.disable_v2_tensorshape()",
                "caution": (
                    "In the whole process a shape then holds Dimension objects, which other code may not expect."
                ),
            },
            "patterns": [
                {
                    "call": "{tf.TensorShape(),*.get_shape()}[].__{mul,add,sub,floordiv}__",
                    "unless": {"call": "v1.{disable_v2_behavior,disable_v2_tensorshape}", "same_program": True},
                    "confidence": "low",
                    "match": ["x.get_shape()[0] * 2"],
                    "no_match": ["tf.shape(x)[0] * 2"],
                }
            ],
        }
    ],
}


def case_where_on_rows_of_a_matrix(tf, evaluate):
    """tf.where with one condition for each row of a matrix that is not square"""
    return evaluate(tf.where([True, False], tf.ones([2, 3]), tf.zeros([2, 3]))).tolist()


def fix_where_on_rows_of_a_matrix(tf, v1, evaluate):
    """Call tf.compat.v1.where, or give the condition the missing axes: `condition[:, None]`."""
    return evaluate(v1.where([True, False], tf.ones([2, 3]), tf.zeros([2, 3]))).tolist()


TFCOMPAT_where_on_rows_of_a_matrix = {
    "symbols": ["tf.where"],
    "sources": ["https://github.com/tensorflow/tensorflow/issues/50336"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "tf.where refuses a vector that has one condition for each row",
            "cause": "The name now stands for SelectV2, which broadcasts, and so matches a vector to the last axis.",
            "impact": "fails",
            "fixes": ["fix_where_on_rows_of_a_matrix"],
            "patterns": [{"unseen": "It depends on the ranks of the condition and of the values."}],
        }
    ],
}
