"""Placeholders and sessions, now that eager execution is the default."""


def case_placeholder(tf, v1):
    """Feeding a placeholder of the default graph"""
    x = v1.placeholder(tf.float32, [])
    return float(v1.Session().run(x * 2.0, {x: 1.5}))


def fix_placeholder(tf, v1):
    """Call `tf.compat.v1.disable_eager_execution()` after the imports, or make it an argument of a tf.function."""
    v1.disable_eager_execution()
    x = v1.placeholder(tf.float32, [])
    return float(v1.Session().run(x * 2.0, {x: 1.5}))


TFCOMPAT_placeholder = {
    "symbols": ["tf.compat.v1.placeholder", "tf.compat.v1.sparse_placeholder"],
    "sources": ["https://github.com/QuantConnect/Lean/pull/6852"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A placeholder cannot be made, even through compat.v1, because eager execution is on",
            "cause": """
                2.x runs each op as it is written, so nothing is left to feed later. `placeholder` (ops/array_ops.py)
                raises unless a graph is being built. Importing compat.v1 does not switch eager execution off.
            """,
            "impact": "fails",
            "fixes": ["fix_placeholder"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.{placeholder,sparse_placeholder,sparse.placeholder}",
                    "eager": True,
                    "confidence": "high",
                    "match": [
                        "v1.placeholder(tf.float32, [None])",
                        "class Net:\n    def __init__(self):\n        self.x = tf.placeholder(tf.float32)",
                    ],
                    "no_match": [
                        "v1.disable_v2_behavior()\nv1.placeholder(tf.float32)",
                        "with tf.Graph().as_default():\n    v1.placeholder(tf.float32)",
                        "with v1.Session():\n    v1.placeholder(tf.float32)",
                        "def build():\n    v1.placeholder(tf.float32)\nwith graph.as_default():\n    build()",
                    ],
                }
            ],
        }
    ],
}


def case_session_run(tf, v1):
    """Running a tensor that was made before its session"""
    total = tf.constant(1.0) + 2.0
    with v1.Session() as session:
        return float(session.run(total))


def fix_session_run(tf, v1):
    """Call `tf.compat.v1.disable_eager_execution()` after the imports, or drop the session and use `.numpy()`."""
    v1.disable_eager_execution()
    total = tf.constant(1.0) + 2.0
    with v1.Session() as session:
        return float(session.run(total))


TFCOMPAT_session_run = {
    "symbols": ["tf.compat.v1.Session", "tf.compat.v1.Session.run", "tf.compat.v1.InteractiveSession"],
    "sources": ["https://github.com/OlafenwaMoses/ImageAI/issues/400"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A session has nothing to run, because eager ops do not join the default graph",
            "cause": """
                2.x runs each op as it is written, and adds it to no graph. Only what is made inside `with Session():`
                or `with graph.as_default():` is still built for later.
            """,
            "impact": "fails",
            "fixes": ["fix_session_run"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.{Session,InteractiveSession}().run",
                    "also": [
                        {"call": "v1.{Session,InteractiveSession}", "omitted": "graph|1", "eager": True},
                        {
                            "call": [
                                "{tf,v1}.{constant,Variable,ones,zeros,range,add,multiply,matmul,cast,reduce_*}",
                                "{tf,v1}.{nn,math,image,random}.*",
                                "v1.{get_variable,global_variables_initializer,random_*}",
                                "v1.data.{make_one_shot_iterator,Iterator.from_*}",
                            ],
                            "eager": True,
                        },
                    ],
                    "unless": {"call": "v1.placeholder", "eager": True},  # That fails first, and has the same cure.
                    "confidence": "medium",
                    "match": [
                        "c = tf.constant(1)\nv1.Session().run(c)",
                        "c = tf.nn.relu(x)\nwith tf.Session() as session:\n    session.run(c)",
                    ],
                    "no_match": [
                        "with v1.Session() as session:\n    session.run(tf.constant(1))",
                        "c = tf.constant(1)\nv1.Session(graph=graph).run('out:0')",
                    ],
                }
            ],
        }
    ],
}


def case_variable_made_before_its_session(tf, v1):
    """Computing, inside a session's block, with a variable that was made before it"""
    weight = tf.Variable(1.5)
    with v1.Session() as session:
        session.run(v1.global_variables_initializer())
        return float(session.run(weight * 2.0))


def fix_variable_made_before_its_session(tf, v1):
    """Call `tf.compat.v1.disable_eager_execution()` before you make the variable, or make it inside the block."""
    v1.disable_eager_execution()
    weight = tf.Variable(1.5)
    with v1.Session() as session:
        session.run(v1.global_variables_initializer())
        return float(session.run(weight * 2.0))


TFCOMPAT_variable_made_before_its_session = {
    "symbols": ["tf.compat.v1.Session", "tf.Variable"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A variable made before `with Session():` cannot be used inside it",
            "cause": """
                Outside the block 2.x is eager, and inside it builds a graph. Only a function's graph can capture an
                eager tensor, such as the variable's handle.
            """,
            "impact": "fails",
            "fixes": ["fix_variable_made_before_its_session"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.{global_variables_initializer,initialize_all_variables}",
                    "inside": "with v1.Session",
                    "also": {"call": ["{tf,v1}.Variable", "v1.get_variable"], "eager": True},
                    "confidence": "medium",
                    "match": ["w = tf.Variable(1.0)\nwith v1.Session():\n    v1.global_variables_initializer()"],
                    "no_match": ["with v1.Session():\n    w = tf.Variable(1.0)\n    v1.global_variables_initializer()"],
                }
            ],
        }
    ],
}


def case_tensor_eval(tf, v1):
    """tensor.eval() with a default session"""
    total = tf.constant(1.0) + 2.0
    with v1.Session():
        return float(total.eval())


def fix_tensor_eval(tf):
    """Write `tensor.numpy()`, which needs no session. Or call `tf.compat.v1.disable_eager_execution()` first."""
    total = tf.constant(1.0) + 2.0
    return float(total.numpy())


TFCOMPAT_tensor_eval = {
    "symbols": ["tf.Tensor.eval", "tf.Variable.eval"],
    "sources": ["https://github.com/nl8590687/ASRT_SpeechRecognition/issues/201"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "tensor.eval() fails, because the tensor is an eager one",
            "cause": "An eager tensor already holds its value, and its `eval` (framework/ops.py) only raises.",
            "impact": "fails",
            "fixes": ["fix_tensor_eval"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": ["tf.{Tensor,Variable}().eval", "tf.keras.backend.*().eval"],
                    "also": {
                        "call": [
                            "{tf,v1}.{constant,Variable,ones,zeros,range,add,multiply,matmul,cast,reshape,reduce_*}",
                            "{tf,v1}.{nn,math,image,random}.*",
                            "v1.{get_variable,random_*}",
                            "tf.keras.backend.{constant,variable}",
                        ],
                        "eager": True,
                    },
                    "unless": {"call": "v1.placeholder", "eager": True},
                    "confidence": "medium",
                    "match": ["tf.constant(1).eval()", "w = tf.Variable(1.0)\nw.eval(session=session)"],
                    "no_match": ["tf.constant(1).numpy()", "with v1.Session():\n    tf.constant(1).eval()"],
                },
                {
                    "call": "*.eval",
                    "given": "session",
                    "eager": True,
                    "unless": [{"call": "v1.placeholder", "eager": True}, {"call": "*.as_default"}],
                    "confidence": "medium",
                    "match": ["decoded[0].eval(session=v1.Session())"],
                    "no_match": ["network.eval()"],
                },
            ],
        }
    ],
}


def case_op_of_a_tensor(tf):
    """Reading tensor.op.name"""
    return tf.constant(1.0, name="gain").op.name


def fix_op_of_a_tensor(tf, v1):
    """Call `tf.compat.v1.disable_eager_execution()` first. For a variable, `variable.name` works in either mode."""
    v1.disable_eager_execution()
    return tf.constant(1.0, name="gain").op.name


TFCOMPAT_op_of_a_tensor = {
    "symbols": ["tf.Tensor.op", "tf.Tensor.graph", "tf.Variable.op"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A tensor has no op or graph, because it is an eager one",
            "cause": "An eager tensor is only a value. These properties (framework/ops.py) raise AttributeError.",
            "impact": "fails",
            "fixes": ["fix_op_of_a_tensor"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "use": [
                        "tf.Tensor().{op,graph}",
                        "tf.Variable().{op,graph}",
                        "*.trainable_{variables,weights}[].op",
                    ],
                    "eager": True,
                    "outside": ["class tf.keras.layers.Layer", "fn tf.keras.{Model().compile,layers.Lambda}"],
                    "unless": {"call": ["tf.keras.Input", "tf.keras.layers.Input"]},
                    "confidence": "medium",
                    "match": ["tf.nn.relu(x).op.name", "tf.Variable(1.0).op.name"],
                    "no_match": ["tf.Variable(1.0).name", "@tf.function\ndef f(x):\n    return tf.nn.relu(x).op.name"],
                }
            ],
        }
    ],
}


def case_name_of_a_tensor(tf):
    """Reading tensor.name"""
    return tf.constant(1.0, name="gain").name


def fix_name_of_a_tensor(tf, v1):
    """Call `tf.compat.v1.disable_eager_execution()` first, or keep the name beside the tensor."""
    v1.disable_eager_execution()
    return tf.constant(1.0, name="gain").name


TFCOMPAT_name_of_a_tensor = {
    "symbols": ["tf.Tensor.name"],
    "sources": ["https://github.com/google-research/bert/issues/905"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A tensor has no name, because it is an eager one",
            "cause": "An eager tensor is only a value. Its `name` (framework/ops.py) raises AttributeError.",
            "impact": "fails",
            "fixes": ["fix_name_of_a_tensor"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "use": "tf.Tensor().name",
                    "eager": True,
                    "outside": ["class tf.keras.layers.Layer", "fn tf.keras.{Model().compile,layers.Lambda}"],
                    "unless": {"call": ["tf.keras.Input", "tf.keras.layers.Input"]},
                    "confidence": "medium",
                    "match": ["def describe(x):\n    return x.name\ndescribe(tf.nn.relu(y))"],
                    "no_match": ["tf.Variable(1.0).name", "keras.Input((1,)).name"],
                }
            ],
        }
    ],
}


def case_tensor_as_a_key(tf):
    """A tensor as a key of a feed_dict"""
    size = tf.constant(1)
    return list({size: 3}.values())


def fix_tensor_as_a_key(tf):
    """Key on `tensor.ref()` or `id(tensor)`. To feed a session, call `tf.compat.v1.disable_eager_execution()` first."""
    size = tf.constant(1)
    return list({id(size): 3}.values())


TFCOMPAT_tensor_as_a_key = {
    "symbols": ["tf.Tensor"],
    "sources": ["https://github.com/qqwweee/keras-yolo3/issues/646"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "An eager tensor cannot be a key of a feed_dict, or of any dict",
            "cause": "With 2.x's tensor equality, `==` compares values, so `Tensor.__hash__` raises.",
            "impact": "fails",
            "fixes": ["fix_tensor_as_a_key"],
            "edits": [
                {"needs_keras_2": True, "switch": "1.x"},
                {
                    "when": "needed",
                    "switch": "1.x",
                    "caution": (
                        "It turns eager execution off for the whole program, and Keras 3 cannot fit or predict "
                        "without it."
                    ),
                },
            ],
            "patterns": [
                {
                    "call": "tf.Tensor().__hash__",
                    "eager": True,
                    "unless": {"call": "v1.{disable_tensor_equality,placeholder}", "same_program": True},
                    "confidence": "medium",
                    "match": ["def feed(size):\n    return {size: 3}\nfeed(tf.constant(0))"],
                    "no_match": ["feed = {tf.constant(0).ref(): 3}"],
                }
            ],
        }
    ],
}
