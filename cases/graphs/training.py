"""Gradients, optimizers, schedules, metrics and savers of 1.x, now that eager execution is the default."""


def case_symbolic_gradients(tf, evaluate):
    """tf.gradients outside any function or explicit graph"""
    x = tf.constant(3.0)
    return float(evaluate(tf.gradients(x * x, x)[0]))


def fix_symbolic_gradients(tf):
    """Compute the result under a tf.GradientTape that watches `x`. In a tf.function, tf.gradients still works."""
    x = tf.constant(3.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = x * x
    return float(tape.gradient(y, x))


TFCOMPAT_symbolic_gradients = {
    "symbols": ["tf.gradients", "tf.hessians"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "tf.gradients raises, because eager execution is on",
            "cause": """
                It walks back through a graph, and eager ops leave none. `_GradientsHelper` (ops/gradients_util.py)
                raises unless a graph is being built.
            """,
            "impact": "fails",
            "fixes": ["fix_symbolic_gradients"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "{tf,v1}.{gradients,hessians}",
                    "eager": True,
                    "outside": ["class tf.keras.layers.Layer", "fn tf.keras.{Model().compile,layers.Lambda}"],
                    "confidence": "high",
                    "match": ["tf.gradients(loss, weights)", "def slope(y, x):\n    return v1.gradients(y, x)[0]"],
                    "no_match": ["@tf.function\ndef slope(x):\n    return tf.gradients(x * x, x)"],
                }
            ],
        }
    ],
}


def case_minimize_a_tensor(tf, v1, evaluate):
    """A 1.x optimizer that is given the loss as a tensor"""
    weight = tf.Variable(1.0)
    step = v1.train.GradientDescentOptimizer(0.25).minimize(weight * weight)
    with tf.control_dependencies([step]):
        return float(evaluate(weight.read_value()))


def fix_minimize_a_tensor(tf, v1):
    """Pass a function that computes the loss: each call then takes one step. Or switch eager execution off."""
    weight = tf.Variable(1.0)
    v1.train.GradientDescentOptimizer(0.25).minimize(lambda: weight * weight)
    return float(weight.numpy())


TFCOMPAT_minimize_a_tensor = {
    "symbols": ["tf.compat.v1.train.Optimizer.minimize", "tf.compat.v1.train.Optimizer.compute_gradients"],
    "sources": ["https://github.com/raphael-group/netNMF-sc/issues/3"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "minimize and compute_gradients refuse a loss that is a tensor",
            "cause": """
                An eager tensor does not record how it was computed. `compute_gradients` (training/optimizer.py) wants
                a function, which it runs under a tape.
            """,
            "impact": "fails",
            "fixes": ["fix_minimize_a_tensor"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.train.*Optimizer().{minimize,compute_gradients}",
                    "written": {"loss|0": "^\\?$"},
                    "eager": True,
                    "confidence": "high",
                    "match": [
                        "v1.train.AdamOptimizer().minimize(loss)",
                        "optimizer = tf.train.MomentumOptimizer(0.1, 0.9)\noptimizer.compute_gradients(loss=a + b)",
                    ],
                    "no_match": ["v1.train.AdamOptimizer().minimize(lambda: w * w)"],
                }
            ],
        }
    ],
}


def case_decayed_rate(v1, evaluate):
    """Computing with the result of exponential_decay"""
    rate = v1.train.exponential_decay(1.0, 10, 10, 0.5)
    return float(evaluate(rate * 2.0))


def fix_decayed_rate(v1, evaluate):
    """Call the result to get the rate: `rate()`. An optimizer takes the function itself."""
    rate = v1.train.exponential_decay(1.0, 10, 10, 0.5)
    return float(evaluate(rate() * 2.0))


TFCOMPAT_decayed_rate = {
    "symbols": ["tf.compat.v1.train.exponential_decay", "tf.compat.v1.train.polynomial_decay"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "exponential_decay and the other 1.x schedules return a function, not a tensor",
            "cause": """
                Under eager execution a tensor would never follow the step, so they return a `functools.partial` that
                computes the rate when it is called.
            """,
            "impact": "fails",
            "fixes": ["fix_decayed_rate"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.train.{*_decay,cosine_decay_restarts,piecewise_constant}().__{mul,add,sub,truediv}__",
                    "eager": True,
                    "confidence": "high",
                    "match": ["rate = tf.train.polynomial_decay(0.1, step, 100)\nrate = (1 - warming) * rate"],
                    "no_match": ["v1.train.AdamOptimizer(v1.train.exponential_decay(0.1, step, 10, 0.5))"],
                },
                {
                    "call": ["{tf,v1}.{maximum,minimum,where,cast,identity,multiply,summary.scalar}", "*.run"],
                    "passes": {"*": "v1.train.{*_decay,cosine_decay_restarts,piecewise_constant}()"},
                    "eager": True,
                    "confidence": "high",
                    "match": ["tf.maximum(v1.train.exponential_decay(0.1, step, 10, 0.5), 1e-5)"],
                    "no_match": ["tf.maximum(v1.train.exponential_decay(0.1, step, 10, 0.5)(), 1e-5)"],
                },
            ],
        }
    ],
}


def case_streaming_metric(v1, evaluate):
    """The streaming metrics of 1.x"""
    _, update = v1.metrics.accuracy([1, 0], [1, 1])
    return float(evaluate(update))


def fix_streaming_metric(tf):
    """Use the class in tf.keras.metrics: `update_state(labels, predictions)`, then `result()`."""
    accuracy = tf.keras.metrics.Accuracy()
    accuracy.update_state([1, 0], [1, 1])
    return float(accuracy.result())


TFCOMPAT_streaming_metric = {
    "symbols": ["tf.compat.v1.metrics.accuracy", "tf.compat.v1.metrics.auc", "tf.compat.v1.metrics.mean"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "The functions of tf.compat.v1.metrics raise, because eager execution is on",
            "cause": "Each returns an op to run on every batch, so it raises (ops/metrics_impl.py) without a graph.",
            "impact": "fails",
            "fixes": ["fix_streaming_metric"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.metrics.*",
                    "eager": True,
                    "outside": "fn tf.keras.Model().compile",
                    "confidence": "high",
                    "match": ["v1.metrics.auc(labels, scores)", "tf.metrics.mean_iou(labels, predictions, 3)"],
                    "no_match": ["tf.keras.metrics.AUC()"],
                }
            ],
        }
    ],
}


def case_saver_of_all_variables(tf, v1):
    """A Saver that is given no variables"""
    tf.Variable(1.0)
    return v1.train.Saver().last_checkpoints


def fix_saver_of_all_variables(tf, v1):
    """List the variables, or use tf.train.Checkpoint. To keep sessions, switch eager execution off."""
    weight = tf.Variable(1.0)
    return v1.train.Saver([weight]).last_checkpoints


TFCOMPAT_saver_of_all_variables = {
    "symbols": ["tf.compat.v1.train.Saver"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "Saver() without var_list raises, because eager execution is on",
            "cause": """
                It saved the graph's collection of global variables, which eager variables do not join. So
                `Saver.__init__` (training/saver.py) asks for the list.
            """,
            "impact": "fails",
            "fixes": ["fix_saver_of_all_variables"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.train.Saver",
                    "omitted": "var_list|0",
                    "eager": True,
                    "confidence": "high",
                    "match": ["tf.train.Saver(max_to_keep=3)"],
                    "no_match": ["v1.train.Saver(var_list=weights)", "with v1.Session():\n    v1.train.Saver()"],
                }
            ],
        }
    ],
}


def case_import_meta_graph(tf, v1):
    """import_meta_graph into the default graph"""
    with tf.Graph().as_default():
        tf.constant(1.0, name="gain")
        saved = v1.train.export_meta_graph()
    v1.train.import_meta_graph(saved)
    return [op.name for op in v1.get_default_graph().get_operations()]


def fix_import_meta_graph(tf, v1):
    """Import it inside `with tf.Graph().as_default():`, and give that graph to the session."""
    with tf.Graph().as_default():
        tf.constant(1.0, name="gain")
        saved = v1.train.export_meta_graph()
    with tf.Graph().as_default() as graph:
        v1.train.import_meta_graph(saved)
    return [op.name for op in graph.get_operations()]


TFCOMPAT_import_meta_graph = {
    "symbols": ["tf.compat.v1.train.import_meta_graph", "tf.compat.v1.train.export_meta_graph"],
    "sources": ["https://github.com/tensorflow/tensorflow/issues/54339"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A .meta file cannot be imported, because eager execution is on",
            "cause": "`import_meta_graph` (training/saver.py) adds to the graph being built, and raises without one.",
            "impact": "fails",
            "fixes": ["fix_import_meta_graph"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.train.import_meta_graph",
                    "eager": True,
                    "confidence": "high",
                    "match": ["session = tf.Session()\ntf.train.import_meta_graph('model.meta')"],
                    "no_match": ["with v1.Session():\n    v1.train.import_meta_graph('model.meta')"],
                }
            ],
        }
    ],
}


def case_saving_outside_the_graph(tf, v1, tmp_path):
    """saver.save after the block that built its graph has ended"""
    with tf.Graph().as_default():
        v1.get_variable("gain", [])
        saver, session = v1.train.Saver(), v1.Session()
        session.run(v1.global_variables_initializer())
    saver.save(session, str(tmp_path / "model"))
    return (tmp_path / "model.index").exists()


def fix_saving_outside_the_graph(tf, v1, tmp_path):
    """Save and restore inside `with session.graph.as_default():`."""
    with tf.Graph().as_default():
        v1.get_variable("gain", [])
        saver, session = v1.train.Saver(), v1.Session()
        session.run(v1.global_variables_initializer())
    with session.graph.as_default():
        saver.save(session, str(tmp_path / "model"))
    return (tmp_path / "model.index").exists()


TFCOMPAT_saving_outside_the_graph = {
    "symbols": ["tf.compat.v1.train.Saver.save", "tf.compat.v1.train.Saver.restore"],
    "sources": ["https://github.com/Autumn945/MGNN-SPred/issues/1"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A Saver cannot save or restore outside the block that built its graph",
            "cause": """
                `save` and `restore` (training/saver.py) ask whether the calling line is eager, and if so ignore the
                session. They then find that the variables are a graph's.
            """,
            "impact": "fails",
            "fixes": ["fix_saving_outside_the_graph"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.train.Saver().{save,restore}",
                    "given": "sess|0",
                    "eager": True,
                    "also": {"call": "*.as_default", "same_program": True},
                    "confidence": "high",
                    "match": ["with graph.as_default():\n    saver = v1.train.Saver()\nsaver.restore(session, path)"],
                    "no_match": ["with graph.as_default():\n    v1.train.Saver().restore(session, path)"],
                }
            ],
        }
    ],
}
