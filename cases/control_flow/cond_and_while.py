"""tf.cond, tf.while_loop and TensorArray, across the move to control flow v2."""


def case_cond_one_element_list(tf, evaluate):
    """tf.cond whose branches return a list of one tensor"""
    result = tf.cond(tf.constant(True), lambda: [tf.constant(1.0)], lambda: [tf.constant(2.0)])
    return evaluate(tf.add(result, 1.0))


def fix_cond_one_element_list(tf, evaluate):
    """Return the tensor itself from the branches."""
    result = tf.cond(tf.constant(True), lambda: tf.constant(1.0), lambda: tf.constant(2.0))
    return evaluate(tf.add(result, 1.0))


TFCOMPAT_cond_one_element_list = {
    "symbols": ["tf.cond"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "tf.cond no longer unwraps a list of one tensor",
            "cause": """
                In 1.x `strict` defaults to False, which unwraps it. In 2.x `tf.cond` is `cond_for_tf_v2`, which passes
                `strict=True`, so the result is a list, and arithmetic on it gains an axis.
            """,
            "impact": "results",
            "fixes": ["fix_cond_one_element_list"],
            "edits": {
                "at": {"call": "tf.cond"},
                "when": "needed",
                "name": "tf.compat.v1.cond",
                "caution": "Source does not show whether a branch returns a list of one.",
            },
            "patterns": [
                {
                    "unseen": """
                        It depends on what the branches return: only a list or a tuple of one tensor is affected.
                    """
                }
            ],
        }
    ],
}


def case_while_one_loop_variable(tf, evaluate):
    """The result of tf.while_loop with one loop variable"""
    result = tf.while_loop(lambda i: i < 3, lambda i: [i + 1], [tf.constant(0)])
    return evaluate(tf.add(result, 1))


def fix_while_one_loop_variable(tf, evaluate):
    """Take the first element of the result. `tf.nest.flatten(result)[0]` does so whether or not it is a list."""
    result = tf.while_loop(lambda i: i < 3, lambda i: [i + 1], [tf.constant(0)])
    return evaluate(tf.add(tf.nest.flatten(result)[0], 1))


TFCOMPAT_while_one_loop_variable = {
    "symbols": ["tf.while_loop"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "tf.while_loop with one loop variable returns a list instead of that tensor",
            "cause": """
                In 2.x `tf.while_loop` is `while_loop_v2`, which passes `return_same_structure=True`. The result is a
                list of one tensor, and arithmetic on it gains an axis.
            """,
            "impact": "results",
            "fixes": ["fix_while_one_loop_variable"],
            "edits": [
                {
                    "only": {
                        "call": "*",
                        "eager": True,
                        "unless": {"call": "*.{fit,evaluate,predict}", "same_program": True},
                    },
                    "switch": "1.x",
                }
            ],
            "patterns": [
                {
                    "call": "tf.while_loop",
                    "written": {"loop_vars|2": "^\\[[^,]*\\]$"},
                    "omitted": "return_same_structure",
                    "confidence": "high",
                    "match": ["tf.while_loop(going, step, [i])"],
                    "no_match": [
                        "tf.while_loop(going, step, [i, total])",
                        "tf.nest.flatten(tf.while_loop(going, step, [i]))[0]",
                    ],
                    "unless_then": "tf.nest.flatten",
                }
            ],
        }
    ],
}


def case_summary_inside_cond(tf, v1, graph):
    """merge_all with a summary that was made inside a tf.cond branch"""

    def branch():
        v1.summary.scalar("loss", 1.0)
        return tf.constant(1.0)

    tf.cond(v1.placeholder_with_default(True, []), branch, lambda: tf.constant(0.0))
    with v1.Session() as session:
        return v1.Summary.FromString(session.run(v1.summary.merge_all())).value[0].simple_value


def fix_summary_inside_cond(tf, v1, graph):
    """Return the value from the branch, and make the summary outside."""
    loss = tf.cond(v1.placeholder_with_default(True, []), lambda: tf.constant(1.0), lambda: tf.constant(0.0))
    v1.summary.scalar("loss", loss)
    with v1.Session() as session:
        return v1.Summary.FromString(session.run(v1.summary.merge_all())).value[0].simple_value


TFCOMPAT_summary_inside_cond = {
    "symbols": ["tf.cond", "tf.compat.v1.summary.merge_all"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "merge_all cannot be run when a summary was made inside a tf.cond branch",
            "cause": """
                Control flow v1 puts a branch's ops in the outer graph. Version 2 (ops/cond_v2.py) builds them in a
                function, whose tensors cannot be fetched, though they still land in the outer graph's collections.
            """,
            "impact": "fails",
            "fixes": ["fix_summary_inside_cond"],
            "edits": {
                "define": "tf.compat.v1.disable_control_flow_v2()",
                "when": "needed",
                "caution": (
                    "Every cond and loop of the process gets 1.x's control flow, which tf.function and Keras "
                    "3 may refuse."
                ),
            },
            "patterns": [
                {
                    "call": "v1.summary.{scalar,histogram,image,audio,text}",
                    "inside": "fn {tf,v1}.cond",
                    "also": {"call": "v1.summary.merge_all", "same_program": True},
                    "unless": {"call": "v1.{disable_v2_behavior,disable_control_flow_v2}", "same_program": True},
                    "confidence": "medium",
                    "match": ["tf.cond(p, lambda: v1.summary.scalar('a', x), f)\nv1.summary.merge_all()"],
                    "no_match": ["v1.summary.scalar('a', tf.cond(p, f, g))\nv1.summary.merge_all()"],
                }
            ],
        }
    ],
}


def case_ops_of_a_cond(tf, v1, graph):
    """The op types that tf.cond adds to a graph"""
    x = v1.placeholder(tf.float32, [])
    tf.cond(v1.placeholder(tf.bool, []), lambda: tf.square(x), lambda: x)
    return sorted({op.type for op in graph.get_operations()} & {"Switch", "Merge", "If", "StatelessIf", "Square"})


def fix_ops_of_a_cond(tf, v1, graph):
    """Call `tf.compat.v1.disable_control_flow_v2()` before you build the graph."""
    v1.disable_control_flow_v2()
    x = v1.placeholder(tf.float32, [])
    tf.cond(v1.placeholder(tf.bool, []), lambda: tf.square(x), lambda: x)
    return sorted({op.type for op in graph.get_operations()} & {"Switch", "Merge", "If", "StatelessIf", "Square"})


TFCOMPAT_ops_of_a_cond = {
    "symbols": ["tf.cond", "tf.Graph.get_operations"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "tf.cond adds one If op instead of Switch, Merge and its branches' ops",
            "cause": """
                Control flow v1 adds Switch and Merge around the branch's own ops. Version 2 (ops/cond_v2.py) adds one
                If or StatelessIf and moves the branches into the function library, where code that walks
                `get_operations()` misses them.
            """,
            "impact": "cosmetic",
            "fixes": ["fix_ops_of_a_cond"],
            "edits": {
                "define": "tf.compat.v1.disable_control_flow_v2()",
                "when": "needed",
                "caution": (
                    "Every cond and loop of the process gets 1.x's control flow, which tf.function and Keras "
                    "3 may refuse."
                ),
            },
            "patterns": [
                {
                    "call": "*.get_operations",
                    "also": {"call": "{tf,v1}.{cond,while_loop}", "same_program": True},
                    "unless": {"call": "v1.{disable_v2_behavior,disable_control_flow_v2}", "same_program": True},
                    "confidence": "low",
                    "match": ["tf.cond(p, f, g)\ngraph.get_operations()"],
                    "no_match": ["graph.get_operations()"],
                }
            ],
        }
    ],
}


def case_tensor_array_written_in_place(tf, graph, evaluate):
    """Reading a TensorArray through the original object after a write"""
    array = tf.TensorArray(tf.float32, 1, element_shape=tf.TensorShape([]))
    with tf.control_dependencies([array.write(0, 5.0).flow]):
        return evaluate(array.read(0))


def fix_tensor_array_written_in_place(tf, graph, evaluate):
    """Keep the result of each write: `array = array.write(index, value)`."""
    array = tf.TensorArray(tf.float32, 1, element_shape=tf.TensorShape([]))
    array = array.write(0, 5.0)
    return evaluate(array.read(0))


TFCOMPAT_tensor_array_written_in_place = {
    "symbols": ["tf.TensorArray"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "A write to a TensorArray is no longer seen through the original object",
            "cause": """
                The v1 TensorArray is a resource that `write` changes. With control flow v2 it is a value
                (`_GraphTensorArrayV2` in ops/tensor_array_ops.py): only the object that `write` returns holds the
                element, and the original reads zeros.
            """,
            "impact": "results",
            "fixes": ["fix_tensor_array_written_in_place"],
            "edits": {
                "define": "tf.compat.v1.disable_control_flow_v2()",
                "when": "needed",
                "caution": (
                    "Every cond and loop of the process gets 1.x's control flow, which tf.function and Keras "
                    "3 may refuse."
                ),
            },
            "patterns": [
                {
                    "use": "tf.TensorArray().write().flow",
                    "unless": {"call": "v1.{disable_v2_behavior,disable_control_flow_v2}", "same_program": True},
                    "confidence": "medium",
                    "match": ["tf.TensorArray(tf.float32, 1).write(0, x).flow"],
                    "no_match": ["tf.TensorArray(tf.float32, 1).write(0, x).stack()"],
                }
            ],
        }
    ],
}
