"""Reductions over dtypes other than float32."""


def case_mean_of_uint8(tf, evaluate):
    """tf.reduce_mean of uint8 values whose sum passes 255"""
    return evaluate(tf.reduce_mean(tf.constant([200, 200], tf.uint8)))


TFCOMPAT_mean_of_uint8 = {
    "symbols": ["tf.reduce_mean", "tf.math.reduce_mean"],
    "steps": [
        {
            "release": "2.2",
            "title": "reduce_mean of uint8 values no longer overflows",
            "cause": """
                The kernel summed in the input's dtype, so the sum wrapped around before the division. It now sums small
                integers in 64 bits (`CASTING_SPECIALIZATION` in core/kernels/reduction_ops.h).
            """,
            "impact": "results",
            "no_fix": """
                The old result was an overflow. Keep the new one, and compute again any statistics that came from the
                old.
            """,
            "patterns": [
                {
                    "call": ["tf.reduce_mean", "tf.math.reduce_mean"],
                    "passes": {"input_tensor|0": "tf.{uint8,int8,uint16,int16}()"},
                    "confidence": "high",
                    "match": ["tf.reduce_mean(tf.image.decode_png(data))", "tf.reduce_mean(x.astype('uint8'))"],
                    "no_match": ["tf.reduce_mean(tf.cast(tf.image.decode_png(data), tf.float32))"],
                }
            ],
        }
    ],
}


def case_variance_of_integers(tf, evaluate):
    """tf.math.reduce_variance of an integer tensor"""
    return evaluate(tf.math.reduce_variance(tf.constant([1, 2, 6])))


def fix_variance_of_integers(tf, evaluate):
    """Cast to a float for the true variance. For the old, rounded one, write it out with `tf.reduce_mean`."""
    x = tf.constant([1, 2, 6])
    return evaluate(tf.reduce_mean(tf.square(x - tf.reduce_mean(x))))


TFCOMPAT_variance_of_integers = {
    "symbols": ["tf.math.reduce_variance"],
    "sources": ["https://github.com/tensorflow/tensorflow/blob/001d766a4b068dfc1a2396e80e32f146b14e9daa/RELEASE.md"],
    "steps": [
        {
            "release": "2.3",
            "title": "reduce_variance refuses an integer tensor",
            "cause": """
                It used to compute in integers, rounding the mean and the result down. `reduce_variance` in
                ops/math_ops.py now refuses them.
            """,
            "impact": "fails",
            "fixes": ["fix_variance_of_integers"],
            "edits": {
                "name": "shims.mean_squared_deviation",
                "caution": "It keeps the old result, in which the mean and the variance are rounded down.",
            },
            "patterns": [
                {
                    "call": "tf.math.reduce_variance",
                    "confidence": "low",
                    "match": ["tf.math.reduce_variance(x)"],
                    "no_match": ["tf.math.reduce_mean(x)"],
                }
            ],
        }
    ],
}


def case_variance_of_complex(tf, evaluate):
    """tf.math.reduce_variance of a complex tensor"""
    return evaluate(tf.math.reduce_variance(tf.constant([1j, -1j], tf.complex64)))


def fix_variance_of_complex(tf, evaluate):
    """If you want the mean of the complex squares, write it out with `tf.square`."""
    x = tf.constant([1j, -1j], tf.complex64)
    return evaluate(tf.reduce_mean(tf.square(x - tf.reduce_mean(x))))


TFCOMPAT_variance_of_complex = {
    "symbols": ["tf.math.reduce_variance", "tf.math.reduce_std"],
    "sources": ["https://github.com/tensorflow/tensorflow/blob/001d766a4b068dfc1a2396e80e32f146b14e9daa/RELEASE.md"],
    "steps": [
        {
            "release": "2.3",
            "title": "reduce_variance of a complex tensor becomes a real number",
            "cause": """
                `reduce_variance` in ops/math_ops.py used to square the deviations, which gives a complex number. It now
                multiplies each by its conjugate and returns a real one, as NumPy does.
            """,
            "impact": "results",
            "fixes": ["fix_variance_of_complex"],
            "edits": {
                "only": {"call": "*.reduce_variance"},
                "name": "shims.mean_squared_deviation",
                "caution": "It keeps the old result, which is a mean of complex squares, and no variance.",
            },
            "patterns": [
                {
                    "call": "tf.math.reduce_{variance,std}",
                    "passes": {"input_tensor|0": ["tf.complex{,64,128}()", "tf.signal.{fft*,rfft*,stft}()"]},
                    "confidence": "high",
                    "match": ["tf.math.reduce_std(tf.signal.rfft(x))"],
                    "no_match": ["tf.math.reduce_std(tf.abs(tf.signal.rfft(x)))"],
                }
            ],
        }
    ],
}
