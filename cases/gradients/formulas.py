"""The gradients of single ops, at the points where their formulas changed."""


def case_cross_entropy_labels_gradient(tf, graph, evaluate):
    """The gradient of softmax_cross_entropy_with_logits with respect to its labels"""
    teacher = tf.constant([[0.75, 0.25]])
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=teacher, logits=tf.constant([[1.0, 2.0]]))
    (gradient,) = tf.gradients(loss, teacher)
    return None if gradient is None else evaluate(gradient)


def fix_cross_entropy_labels_gradient(tf, graph, evaluate):
    """Pass `labels=tf.stop_gradient(labels)`."""
    teacher = tf.constant([[0.75, 0.25]])
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=tf.stop_gradient(teacher), logits=tf.constant([[1.0, 2.0]]))
    (gradient,) = tf.gradients(loss, teacher)
    return None if gradient is None else evaluate(gradient)


TFCOMPAT_cross_entropy_labels_gradient = {
    "symbols": ["tf.nn.softmax_cross_entropy_with_logits"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "softmax_cross_entropy_with_logits now sends a gradient into its labels",
            "cause": """
                The 1.x function stops the gradient of `labels`. In 2.x the name points to the `_v2` function
                (ops/nn_ops.py), which does not, so a teacher or a generator that makes the labels is now trained
                through them.
            """,
            "impact": "results",
            "fixes": ["fix_cross_entropy_labels_gradient"],
            "edits": [
                {
                    "when": "possible",
                    "name": "tf.compat.v1.nn.softmax_cross_entropy_with_logits",
                    "only": {"call": "*", "omitted": "0"},
                }
            ],
            "patterns": [
                {
                    "call": "tf.nn.softmax_cross_entropy_with_logits",
                    "passes": {"labels": "tf.{nn,math}.softmax()"},
                    "confidence": "medium",
                    "match": ["tf.nn.softmax_cross_entropy_with_logits(labels=tf.nn.softmax(teacher), logits=z)"],
                    "no_match": [
                        "tf.nn.softmax_cross_entropy_with_logits(labels=tf.stop_gradient(tf.nn.softmax(t)), logits=z)"
                    ],
                },
                {
                    "call": "tf.nn.softmax_cross_entropy_with_logits",
                    "confidence": "low",
                    "match": ["tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=z)"],
                    "no_match": [
                        "v1.nn.softmax_cross_entropy_with_logits(labels=y, logits=z)",
                        "tf.nn.softmax_cross_entropy_with_logits(labels=tf.stop_gradient(y), logits=z)",
                    ],
                    "unless": {
                        "call": "tf.nn.softmax_cross_entropy_with_logits",
                        "passes": {"labels": "tf.stop_gradient()"},
                    },
                },
            ],
        }
    ],
}


def case_norm_gradient_at_zero(tf, graph, evaluate):
    """The gradient of tf.norm at the zero vector"""
    x = tf.zeros([2])
    return evaluate(tf.gradients(tf.norm(x), x)[0])


def fix_norm_gradient_at_zero(tf, graph, evaluate):
    """If you rely on the NaN to catch a collapsed vector, write the norm out with `tf.sqrt`."""
    x = tf.zeros([2])
    return evaluate(tf.gradients(tf.sqrt(tf.reduce_sum(x * x)), x)[0])


TFCOMPAT_norm_gradient_at_zero = {
    "symbols": ["tf.norm", "tf.linalg.norm"],
    "steps": [
        {
            "release": "2.22",
            "title": "The gradient of tf.norm at the zero vector is 0 instead of NaN",
            "cause": """
                The norm was a plain square root, whose gradient there is NaN. `norm` in ops/linalg_ops.py now treats a
                zero sum of squares apart, and the gradient is 0.
            """,
            "impact": "results",
            "fixes": ["fix_norm_gradient_at_zero"],
            "patterns": [
                {"unseen": "It shows only where the vector is exactly zero, and the gradient was NaN before."}
            ],
        }
    ],
}


def case_cumprod_gradient_at_zero(tf, v1, graph, evaluate):
    """The gradient of cumprod with respect to an element that is zero"""
    x = tf.constant([2.0, 0.0, 3.0])
    return evaluate(tf.gradients(v1.cumprod(x), x)[0])


TFCOMPAT_cumprod_gradient_at_zero = {
    "symbols": ["tf.math.cumprod"],
    "patterns": [
        {
            "call": ["tf.math.cumprod", "v1.cumprod"],
            "also": {
                "call": ["tf.{gradients,GradientTape}", "*.{minimize,compute_gradients,fit}"],
                "same_program": True,
            },
            "confidence": "low",
            "match": ["tf.gradients(tf.math.cumprod(x), x)"],
            "no_match": ["tf.math.cumprod(x)"],
        }
    ],
    "steps": [
        {
            "release": "2.5",
            "title": "The gradient of cumprod at a zero is a wrong 0 instead of NaN",
            "cause": """
                `_CumprodGrad` in ops/math_grad.py divided by the input, which gave NaN. It now uses `div_no_nan`, which
                gives 0 whatever the true gradient is.
            """,
            "impact": "results",
            "no_fix": """
                The NaN was a fault, and so is the 0. For a gradient close to the true one, replace the zeros by adding
                a small number, such as 1e-10, to the input.
            """,
        },
        {
            "release": "2.22",
            "title": "The gradient of cumprod at a zero is the true one instead of 0",
            "cause": """
                `_CumprodGrad` in ops/math_grad.py divided by the input with `div_no_nan`, which gave a wrong 0. It now
                treats zeros apart.
            """,
            "impact": "results",
            "no_fix": """
                The 0 was a fault. Keep the true gradient, and expect training to move inputs that used to stay at zero.
            """,
        },
    ],
}


def case_xlogy_gradient_at_zero(tf, graph, evaluate):
    """The gradient of tf.math.xlogy(x, y) with respect to x, where x is 0"""
    x, y = tf.zeros([2]), tf.constant([2.0, 0.0])
    return evaluate(tf.gradients(tf.math.xlogy(x, y), x)[0])


def fix_xlogy_gradient_at_zero(tf, graph, evaluate):
    """Replace `y` with 1 wherever `x` is 0."""
    x, y = tf.zeros([2]), tf.constant([2.0, 0.0])
    safe_y = tf.where(tf.equal(x, 0.0), tf.ones_like(y), y)
    return evaluate(tf.gradients(tf.math.xlogy(x, safe_y), x)[0])


TFCOMPAT_xlogy_gradient_at_zero = {
    "symbols": ["tf.math.xlogy"],
    "steps": [
        {
            "release": "2.22",
            "title": "The gradient of tf.math.xlogy(x, y) at x = 0 is log(y) instead of 0",
            "cause": """
                `_XLogyGrad` in ops/math_grad.py masked it to 0. It is now `log(y)` everywhere, so the entropy term
                `xlogy(p, p)` has an infinite gradient at a probability of zero.
            """,
            "impact": "results",
            "fixes": ["fix_xlogy_gradient_at_zero"],
            "edits": [{"name": "shims.flat_xlogy"}],
            "patterns": [
                {
                    "call": "tf.math.xlogy",
                    "also": {
                        "call": ["tf.{gradients,GradientTape}", "*.{minimize,compute_gradients,fit}"],
                        "same_program": True,
                    },
                    "confidence": "medium",
                    "match": ["tf.gradients(tf.math.xlogy(p, p), p)"],
                    "no_match": ["tf.math.xlogy(p, p)", "tf.gradients(tf.math.xlogy(p, tf.where(p > 0, p, 1.0)), p)"],
                    "unless": {"call": "tf.math.xlogy", "passes": {"y|1": "{tf,v1}.where()"}},
                }
            ],
        }
    ],
}


def case_clip_by_infinite_global_norm(tf, evaluate):
    """tf.clip_by_global_norm when one gradient is infinite"""
    clipped, _ = tf.clip_by_global_norm([tf.constant([float("inf")]), tf.constant([1.0])], 1.0)
    return evaluate(clipped[1])


def fix_clip_by_infinite_global_norm(tf, v1, evaluate):
    """Scale the gradients yourself, by `clip_norm / tf.maximum(global_norm, clip_norm)`."""
    gradients = [tf.constant([float("inf")]), tf.constant([1.0])]
    scale = 1.0 / tf.maximum(v1.global_norm(gradients), 1.0)
    return evaluate(gradients[1] * scale)


TFCOMPAT_clip_by_infinite_global_norm = {
    "symbols": ["tf.clip_by_global_norm"],
    "patterns": [
        {
            "call": "tf.clip_by_global_norm",
            "confidence": "low",
            "match": ["tf.clip_by_global_norm(gradients, 1.0)"],
            "no_match": ["tf.clip_by_norm(gradient, 1.0)"],
        }
    ],
    "steps": [
        {
            "release": "1.11",
            "title": "tf.clip_by_global_norm raises when a gradient is infinite",
            "cause": """
                The scale was 0, so the finite gradients became zero. `clip_by_global_norm` in ops/clip_ops.py now
                passes the norm through `verify_tensor_all_finite`.
            """,
            "impact": "fails",
            "fixes": ["fix_clip_by_infinite_global_norm"],
        },
        {
            "release": "1.14",
            "title": "tf.clip_by_global_norm sets every gradient to NaN instead of raising when one is infinite",
            "cause": """
                `clip_by_global_norm` in ops/clip_ops.py no longer checks the norm. Where that is not finite, it scales
                all the gradients by NaN.
            """,
        },
    ],
}
