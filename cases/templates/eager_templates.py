"""While executing eagerly, as 2.x does, `make_template` returns an `EagerTemplate`, which follows other rules."""


def case_variables_order(v1):
    """The order of a template's variables"""
    template = v1.make_template("cell", lambda: [v1.get_variable(name, []) for name in ("kernel", "bias")])
    template()
    return [variable.name for variable in template.trainable_variables]


def fix_variables_order(v1):
    """Return the variables from the function in the order that you need, or match them by name."""
    template = v1.make_template("cell", lambda: [v1.get_variable(name, []) for name in ("kernel", "bias")])
    return [variable.name for variable in template()]


TFCOMPAT_variables_order = {
    "symbols": ["tf.compat.v1.make_template"],
    "steps": [
        {
            "release": "1.4",
            "title": "A template gains trainable_variables",
            "cause": """
                `Template` (ops/template.py) gains the properties `trainable_variables`, `global_variables` and
                `local_variables`, which read the graph's collections under its scope.
            """,
        },
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A template's variables are sorted by name instead of by creation",
            "cause": """
                While executing eagerly, as 2.x does, the list comes from `EagerVariableStore` (ops/variable_scope.py),
                which sorts it. Weights that are copied or loaded by position end up in the wrong variables.
            """,
            "impact": "results",
            "fixes": ["fix_variables_order"],
            "edits": [
                {"needs_keras_2": True, "switch": "1.x"},
                {
                    "only": {
                        "use": "*",
                        "unless": {"call": "*.{fit,evaluate,predict,train_on_batch}", "same_program": True},
                    },
                    "switch": "1.x",
                },
            ],
            "patterns": [
                {
                    "use": "v1.make_template().{variables,trainable_variables,weights,trainable_weights}",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.make_template('a', f).trainable_variables"],
                    "no_match": ["v1.make_template('a', f)(x)"],
                }
            ],
        },
    ],
}


def case_plain_variable_listed(tf, v1):
    """Whether a template lists a tf.Variable that was made in it"""
    template = v1.make_template("cell", lambda: tf.Variable(1.0, name="gain"))
    template()
    return [variable.name for variable in template.trainable_variables]


def fix_plain_variable_listed(v1):
    """Create it with `get_variable`."""
    template = v1.make_template("cell", lambda: v1.get_variable("gain", initializer=1.0))
    template()
    return [variable.name for variable in template.trainable_variables]


TFCOMPAT_plain_variable_listed = {
    "symbols": ["tf.compat.v1.make_template", "tf.Variable"],
    "steps": [
        {
            "release": "1.4",
            "title": "A template gains trainable_variables",
            "cause": """
                `Template` (ops/template.py) gains the properties `trainable_variables`, `global_variables` and
                `local_variables`, which read the graph's collections under its scope.
            """,
        },
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A tf.Variable made in a template is missing from its variables",
            "cause": """
                A graph template lists every variable in the collections under its scope. The `EagerTemplate` of 2.x
                (ops/template.py) lists only what `get_variable` put in its store, so this one is not trained.
            """,
            "impact": "results",
            "fixes": ["fix_plain_variable_listed"],
            "edits": [
                {"needs_keras_2": True, "switch": "1.x"},
                {
                    "only": {
                        "use": "*",
                        "unless": {"call": "*.{fit,evaluate,predict,train_on_batch}", "same_program": True},
                    },
                    "switch": "1.x",
                },
            ],
            "patterns": [
                {
                    "call": "tf.Variable",
                    "inside": "fn v1.make_template",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.make_template('a', lambda: tf.Variable(1.0))"],
                    "no_match": ["v1.make_template('a', lambda: v1.get_variable('w', []))"],
                }
            ],
        },
    ],
}


def case_plain_variable_on_second_call(tf, v1):
    """The second call of a template that makes a tf.Variable"""
    template = v1.make_template("cell", lambda: tf.Variable(1.0, name="gain"))
    return {"shared": template() is template()}


def fix_plain_variable_on_second_call(v1):
    """Create it with `get_variable`."""
    template = v1.make_template("cell", lambda: v1.get_variable("gain", initializer=1.0))
    return {"shared": template() is template()}


TFCOMPAT_plain_variable_on_second_call = {
    "symbols": ["tf.compat.v1.make_template", "tf.Variable"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A template no longer objects to a new tf.Variable on each call",
            "cause": """
                `EagerTemplate._call_func` (ops/template.py) counts only the variables in its own store, so in 2.x the
                check misses `tf.Variable` and Keras layers. Each call gets fresh weights, unless they come from
                `get_variable`.
            """,
            "fixes": ["fix_plain_variable_on_second_call"],
        }
    ],
}


def case_local_variable_counted_as_global(v1):
    """The list in which a template puts a local variable"""
    template = v1.make_template("metric", lambda: v1.get_local_variable("count", []))
    template()
    return {"local": len(template.local_variables), "global": len(template.global_variables)}


def fix_local_variable_counted_as_global(tf, v1):
    """Make and call the template inside `tf.Graph().as_default()`."""
    with tf.Graph().as_default():
        template = v1.make_template("metric", lambda: v1.get_local_variable("count", []))
        template()
        return {"local": len(template.local_variables), "global": len(template.global_variables)}


TFCOMPAT_local_variable_counted_as_global = {
    "symbols": ["tf.compat.v1.make_template", "tf.compat.v1.get_local_variable"],
    "steps": [
        {
            "release": "1.4",
            "title": "A template gains local_variables",
            "cause": """
                `Template` (ops/template.py) gains the properties `trainable_variables`, `global_variables` and
                `local_variables`, which read the graph's collections under its scope.
            """,
        },
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "A template's local variable is listed as a global one",
            "cause": """
                In 2.x `EagerTemplate.local_variables` (ops/template.py) is always empty, and `global_variables` is
                everything.
            """,
            "impact": "results",
            "fixes": ["fix_local_variable_counted_as_global"],
            "edits": [
                {"needs_keras_2": True, "switch": "1.x"},
                {
                    "only": {
                        "use": "*",
                        "unless": {"call": "*.{fit,evaluate,predict,train_on_batch}", "same_program": True},
                    },
                    "switch": "1.x",
                },
            ],
            "patterns": [
                {
                    "use": "v1.make_template().local_variables",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.make_template('a', f).local_variables"],
                    "no_match": ["v1.local_variables()"],
                }
            ],
        },
    ],
}


def case_unique_name(v1):
    """make_template with unique_name_"""
    return v1.make_template("cell", lambda: v1.get_variable("gain", []), unique_name_="encoder")().name


def fix_unique_name(v1):
    """Pass the name as the first argument, and make that template only once."""
    return v1.make_template("encoder", lambda: v1.get_variable("gain", []))().name


TFCOMPAT_unique_name = {
    "symbols": ["tf.compat.v1.make_template"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "make_template refuses unique_name_",
            "cause": """
                `make_template_internal` (ops/template.py) refuses the argument while executing eagerly, as 2.x does.
            """,
            "impact": "fails",
            "fixes": ["fix_unique_name"],
            "edits": [{"switch": "1.x"}],
            "patterns": [
                {
                    "call": "v1.make_template",
                    "given": "unique_name_|3",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.make_template('a', f, unique_name_='b')"],
                    "no_match": ["v1.make_template('b', f)"],
                }
            ],
        }
    ],
}


def case_templates_under_reused_scope(v1):
    """Whether two templates made under one reused scope share a variable"""

    def tower(reuse):
        with v1.variable_scope("tower", reuse=reuse):
            return v1.make_template("cell", lambda: v1.get_variable("gain", []))()

    return {"shared": tower(reuse=None) is tower(reuse=True)}


def fix_templates_under_reused_scope(v1):
    """Make one template, and call it in both places."""
    with v1.variable_scope("tower"):
        cell = v1.make_template("cell", lambda: v1.get_variable("gain", []), create_scope_now_=True)
    return {"shared": cell() is cell()}


TFCOMPAT_templates_under_reused_scope = {
    "symbols": ["tf.compat.v1.make_template", "tf.compat.v1.variable_scope"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "Two templates made under one reused scope stop sharing",
            "cause": """
                In a graph both find the variable in the graph's store. In 2.x each `EagerTemplate` has a store of its
                own (`_EagerTemplateVariableStore` in ops/template.py), so there are two variables of one name.
            """,
            "impact": "results",
            "fixes": ["fix_templates_under_reused_scope"],
            "patterns": [
                {
                    "call": "v1.make_template",
                    "inside": "with v1.variable_scope",
                    "also": {"call": "v1.variable_scope", "given": "reuse"},
                    "eager": True,
                    "confidence": "medium",
                    "match": ["with v1.variable_scope('a', reuse=True):\n    v1.make_template('b', f)"],
                    "no_match": ["with v1.variable_scope('a'):\n    v1.make_template('b', f)"],
                }
            ],
        }
    ],
}
