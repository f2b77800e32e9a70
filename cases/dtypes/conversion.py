"""Numbers on their way from one dtype to another."""

import numpy as np


def case_fetched_scalar_arithmetic(tf, evaluate):
    """Arithmetic between a fetched scalar and a Python number"""
    pixel, loss = evaluate([tf.constant(200, tf.uint8), tf.constant(1.5)])
    return {"pixel_plus_100": int(pixel + 100), "loss_times_2": (loss * 2.0).dtype.name}


def fix_fetched_scalar_arithmetic(tf, evaluate):
    """Widen the scalar yourself before the arithmetic, with `int`, `float` or `np.float64`."""
    pixel, loss = evaluate([tf.constant(200, tf.uint8), tf.constant(1.5)])
    return {"pixel_plus_100": int(pixel) + 100, "loss_times_2": (np.float64(loss) * 2.0).dtype.name}


TFCOMPAT_fetched_scalar_arithmetic = {
    "symbols": ["tf.Tensor.numpy"],
    "steps": [
        {
            "release": "2.18",
            "package": "numpy",
            "title": "A fetched scalar keeps its narrow dtype in arithmetic, so a uint8 wraps around",
            "cause": """
                A scalar tensor is fetched as a NumPy scalar. NumPy 1 widens the result of mixing one with a Python
                number. NumPy 2, which this release installs, keeps the narrow dtype (NEP 50).
            """,
            "impact": "results",
            "fixes": ["fix_fetched_scalar_arithmetic"],
            "patterns": [
                {"unseen": "It depends on the dtype and the rank of a value that has already left TensorFlow."}
            ],
        }
    ],
}


def case_float_of_one_element_tensor(tf, eager):
    """float() of a tensor with one element and shape (1,)"""
    return float(tf.constant([1.5]))


def fix_float_of_one_element_tensor(tf, eager):
    """Use `tensor.numpy().item()`."""
    return tf.constant([1.5]).numpy().item()


TFCOMPAT_float_of_one_element_tensor = {
    "symbols": ["tf.Tensor"],
    "steps": [
        {
            "release": "2.21",
            "package": "numpy",
            "title": "float() refuses a tensor of shape (1,)",
            "cause": """
                `EagerTensor.__float__` hands the array to NumPy. NumPy 2.4, which this release installs, converts only
                arrays with no dimensions.
            """,
            "impact": "fails",
            "fixes": ["fix_float_of_one_element_tensor"],
            "edits": {
                "at": {
                    "call": "builtins.{float,int}",
                    "passes": {"0": ["tf.Tensor()", "*.numpy()", "tf.keras.Model().predict{(),()[]}"]},
                    "outside": "fn tf.function",
                },
                "arguments": {"0": "np.asarray($value).item()"},
                "when": "needed",
                "caution": "Source does not show the shape, and NumPy cannot read a tensor while it is traced.",
            },
            "patterns": [
                {
                    "call": "builtins.{float,int}",
                    "passes": {"0": ["tf.keras.layers.Layer().__call__()", "tf.keras.layers.Layer().__call__()[]"]},
                    "confidence": "low",
                    "match": ["float(tf.keras.Model()(x))"],
                    "no_match": ["float(tf.reduce_mean(x))"],
                }
            ],
            "misses_case": """
                Source does not show a tensor's rank. The pattern keeps to a layer's output, which has a batch axis; the
                case converts a constant.
            """,
        }
    ],
}


def case_python_float_with_integer_tensor(tf, eager):
    """An eager integer tensor multiplied by a Python float"""
    return (tf.constant([2]) * 1.5).numpy()


def fix_python_float_with_integer_tensor(tf, eager):
    """Write `int(factor)` to keep the old result. If you meant the fraction, cast the tensor to a float instead."""
    return (tf.constant([2]) * int(1.5)).numpy()


TFCOMPAT_python_float_with_integer_tensor = {
    "symbols": ["tf.Tensor", "tf.multiply"],
    "steps": [
        {
            "release": "1.13",
            "title": "An eager integer tensor can no longer be multiplied by a Python float",
            "cause": """
                The operator converts the float to the tensor's dtype, which in eager mode cut 1.5 to 1. That conversion
                now raises TypeError, as it does in a graph. The operator's Python code is unchanged, and EagerTensor's
                constructor, which converts, is compiled.
            """,
            "impact": "fails",
            "fixes": ["fix_python_float_with_integer_tensor"],
            "patterns": [{"unseen": "It depends on the dtypes of both operands."}],
        },
        {
            "release": "1.14",
            "title": "An integer tensor times a Python float raises InvalidArgumentError instead of TypeError",
            "cause": """
                `binary_op_wrapper` in ops/math_ops.py now passes the tensor's dtype only as a hint. The float stays a
                float32, and the Mul op refuses the two dtypes.
            """,
        },
        {
            "release": "2.3",
            "title": "An integer tensor times a Python float raises TypeError instead of InvalidArgumentError",
            "cause": """
                `binary_op_wrapper` in ops/math_ops.py no longer converts the float itself. `multiply` receives it, and
                fails to convert it to the tensor's dtype.
            """,
        },
    ],
}


def case_saturate_cast_to_int32(tf, evaluate):
    """tf.saturate_cast of a float32 that is too large for int32"""
    return evaluate(tf.saturate_cast(tf.constant([3e10]), tf.int32))


TFCOMPAT_saturate_cast_to_int32 = {
    "symbols": ["tf.saturate_cast", "tf.dtypes.saturate_cast"],
    "steps": [
        {
            "release": "2.13",
            "title": "saturate_cast of a huge float32 gives a large int32 instead of the most negative one",
            "cause": """
                The upper limit, 2**31 - 1, rounds up to 2**31 in float32, so the clipped value still overflowed.
                `saturate_cast` in ops/math_ops.py now clips to a limit that both dtypes can hold.
            """,
            "impact": "results",
            "no_fix": "The old result was an overflow. Keep the new one, and remove any code that corrected the sign.",
            "patterns": [
                {
                    "call": ["tf.saturate_cast", "tf.dtypes.saturate_cast"],
                    "passes": {"dtype|1": "tf.{int32,int64}"},
                    "confidence": "low",
                    "match": ["tf.saturate_cast(x, tf.int32)"],
                    "no_match": ["tf.saturate_cast(x, tf.uint8)"],
                }
            ],
        }
    ],
}


def case_bfloat16_rounding(tf, evaluate):
    """How a cast to bfloat16 rounds"""
    return float(evaluate(tf.cast(tf.cast(tf.constant(1.007), tf.bfloat16), tf.float32)))


def fix_bfloat16_rounding(tf, evaluate):
    """Call `tf.raw_ops.Cast` with `Truncate=True`."""
    narrow = tf.raw_ops.Cast(x=tf.constant(1.007), DstT=tf.bfloat16, Truncate=True)
    return float(evaluate(tf.cast(narrow, tf.float32)))


def fix_bfloat16_rounding_mask(tf, evaluate):
    """The new value is the nearer one. For the old one, clear the low 16 bits of the float32 before the cast."""
    bits = tf.bitwise.bitwise_and(tf.bitcast(tf.constant(1.007), tf.int32), ~0xFFFF)
    return float(evaluate(tf.cast(tf.cast(tf.bitcast(bits, tf.float32), tf.bfloat16), tf.float32)))


TFCOMPAT_bfloat16_rounding = {
    "symbols": ["tf.cast", "tf.bfloat16"],
    "steps": [
        {
            "release": "1.11",
            "title": "A cast to bfloat16 rounds to the nearest value instead of towards zero",
            "cause": """
                The Cast kernel used to drop the low bits. The op gains a `Truncate` attribute (ops/gen_math_ops.py),
                and rounds unless that is set.
            """,
            "impact": "results",
            "fixes": ["fix_bfloat16_rounding", "fix_bfloat16_rounding_mask"],
            "patterns": [
                {
                    "call": "tf.cast",
                    "passes": {"dtype|1": "tf.bfloat16"},
                    "confidence": "high",
                    "match": ["tf.cast(x, tf.bfloat16)"],
                    "no_match": ["tf.cast(x, tf.float16)"],
                    "unless": {"call": "tf.bitwise.bitwise_and", "passes": {"0": "tf.bitcast()"}},
                }
            ],
        }
    ],
}
