"""The devices that ops are given while a graph is built. Nothing runs, so the GPUs named here need not exist."""


def case_device_inside_colocate_with(tf, v1, graph):
    """The device of an op under tf.device inside colocate_with"""
    with tf.device("/cpu:0"):
        anchor = tf.constant(1.0)
    with v1.colocate_with(anchor), tf.device("/gpu:1"):
        return tf.square(anchor).device


def fix_device_inside_colocate_with(tf, v1, graph):
    """Leave the colocation first, with `colocate_with(None, ignore_existing=True)`."""
    with tf.device("/cpu:0"):
        anchor = tf.constant(1.0)
    with v1.colocate_with(anchor), v1.colocate_with(None, ignore_existing=True), tf.device("/gpu:1"):
        return tf.square(anchor).device


TFCOMPAT_device_inside_colocate_with = {
    "symbols": ["tf.compat.v1.colocate_with", "tf.device"],
    "steps": [
        {
            "release": "1.13",
            "title": "tf.device inside colocate_with is overruled",
            "cause": """
                `Graph._create_op_helper` (framework/ops.py) used to keep a conflicting device and log a warning. It now
                overwrites it with the device of the op that is colocated with.
            """,
            "impact": "results",
            "fixes": ["fix_device_inside_colocate_with"],
            "patterns": [
                {
                    "call": ["tf.device", "v1.device"],
                    "inside": "with v1.colocate_with",
                    "unless": {"call": "v1.colocate_with", "equals": {"ignore_existing|1": True}},
                    "confidence": "medium",
                    "match": ["with v1.colocate_with(w):\n    with tf.device('/gpu:1'):\n        pass"],
                    "no_match": [
                        "with tf.device('/gpu:1'):\n    with v1.colocate_with(w):\n        pass",
                        "with v1.colocate_with(None, ignore_existing=True):\n"
                        "    with tf.device('/gpu:1'):\n"
                        "        pass",
                    ],
                }
            ],
        }
    ],
}


def case_assign_follows_variable(tf, v1, graph):
    """The device of an assignment to a variable on another device"""
    with tf.device("/cpu:0"):
        counter = v1.get_variable("counter", [])
    with tf.device("/gpu:0"):
        return v1.assign(counter, 1.0).op.device


def fix_assign_follows_variable(tf, v1, graph):
    """Make the assignment under `tf.device(variable.device)`."""
    with tf.device("/cpu:0"):
        counter = v1.get_variable("counter", [])
    with tf.device("/gpu:0"), tf.device(counter.device):
        return v1.assign(counter, 1.0).op.device


TFCOMPAT_assign_follows_variable = {
    "symbols": ["tf.compat.v1.assign", "tf.compat.v1.assign_add", "tf.compat.v1.assign_sub", "tf.device"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "An assignment no longer takes the device of its variable",
            "cause": """
                `Assign` takes a reference, and an op is colocated with its reference inputs (`_MaybeColocateWith` in
                framework/op_def_library.py). The resource variables of 2.x are not references, so in the graph the
                assignment carries the surrounding device, and the conflict is left to the placer.
            """,
            "impact": "cosmetic",
            "fixes": ["fix_assign_follows_variable"],
            "edits": {
                "define": "tf.compat.v1.disable_resource_variables()",
                "when": "needed",
                "caution": (
                    "Every variable of a graph becomes a reference variable, which tf.function and Keras cannot use."
                ),
            },
            "patterns": [
                {
                    "call": "v1.{assign,assign_add,assign_sub}",
                    "inside": "with tf.device",
                    "unless": [
                        {"call": "v1.{disable_resource_variables,disable_v2_behavior}", "same_program": True},
                        {"call": "tf.device", "passes": {"0": "*.device"}},
                    ],
                    "confidence": "low",
                    "match": ["with tf.device('/gpu:0'):\n    v1.assign(w, 1)"],
                    "no_match": ["v1.assign(w, 1)", "with tf.device(w.device):\n    v1.assign(w, 1)"],
                }
            ],
        }
    ],
}


def case_gradients_colocated(tf, graph):
    """The device of a gradient from tf.gradients"""
    x = tf.constant(1.0)
    with tf.device("/gpu:1"):
        y = tf.sin(x)
    with tf.device("/gpu:0"):
        return tf.gradients(y, x)[0].device


def fix_gradients_colocated(tf, v1, graph):
    """Call `tf.compat.v1.gradients`, which keeps the old default."""
    x = tf.constant(1.0)
    with tf.device("/gpu:1"):
        y = tf.sin(x)
    with tf.device("/gpu:0"):
        return v1.gradients(y, x)[0].device


TFCOMPAT_gradients_colocated = {
    "symbols": ["tf.gradients", "tf.compat.v1.gradients"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "tf.gradients puts each gradient on the device of its forward op",
            "cause": """
                In 2.x `tf.gradients` is `gradients_v2` (ops/gradients_impl.py), which always passes
                `colocate_gradients_with_ops=True`. In 1.x the default is False, so gradients take the surrounding
                device.
            """,
            "impact": "results",
            "fixes": ["fix_gradients_colocated"],
            "patterns": [
                {
                    "call": "tf.gradients",
                    "omitted": "colocate_gradients_with_ops",
                    "also": {"call": ["tf.device", "v1.device"], "but_not": {"written": {"0": "(?i)cpu(:0)?'$"}}},
                    "confidence": "medium",
                    "match": ["with tf.device('/gpu:1'):\n    y = f(x)\ntf.gradients(y, x)"],
                    "no_match": ["tf.device('/cpu:0')\ntf.gradients(y, x)", "tf.device('/gpu:1')\nv1.gradients(y, x)"],
                }
            ],
        }
    ],
}


def case_device_spec_updated_in_place(tf):
    """A DeviceSpec after parse_from_string"""
    spec = tf.DeviceSpec()
    spec.parse_from_string("/job:worker/gpu:1")
    return spec.to_string()


def fix_device_spec_updated_in_place(tf):
    """Use the spec that `DeviceSpec.from_string` returns."""
    return tf.DeviceSpec.from_string("/job:worker/gpu:1").to_string()


TFCOMPAT_device_spec_updated_in_place = {
    "symbols": ["tf.DeviceSpec"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "DeviceSpec.parse_from_string no longer updates the spec",
            "cause": """
                In 2.x `tf.DeviceSpec` is the immutable `DeviceSpecV2` (framework/device_spec.py). `parse_from_string`
                returns a new spec and leaves this one as it was.
            """,
            "impact": "results",
            "fixes": ["fix_device_spec_updated_in_place"],
            "edits": [{"at": {"call": "tf.DeviceSpec"}, "name": "tf.compat.v1.DeviceSpec"}],
            "patterns": [
                {
                    "call": "tf.DeviceSpec().parse_from_string",
                    "confidence": "medium",
                    "match": ["spec = tf.DeviceSpec()\nspec.parse_from_string(name)"],
                    "no_match": ["tf.DeviceSpec.from_string(name)"],
                }
            ],
        }
    ],
}
