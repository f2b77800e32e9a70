"""Paths such as `tf.keras.Model().fit`, and those that Keras's string identifiers stand for."""

from pytest_tfcompat.model.surface import COMPANIONS

ROOTS = ("tf.", "keras.")
# The survey knows more packages than those whose objects are followed.
SURVEYED = (*ROOTS, "tf_keras.", *COMPANIONS)
V1 = "tf.compat.v1."


def last_word(path: str) -> str:
    return path[path.rfind(".") + 1 :]


def is_name(path: str) -> bool:
    """Whether `path` is a TensorFlow name itself, and not something that a call of one returned."""
    return path.startswith(ROOTS) and "(" not in path and "[" not in path


# Arguments that take the name of a member of a Keras module.
IDENTIFIER_KEYWORDS = {
    "optimizer": "optimizers",
    "loss": "losses",
    "metrics": "metrics",
    "weighted_metrics": "metrics",
    "activation": "activations",
    "recurrent_activation": "activations",
    **{
        owner + kind: kind + "s"
        for kind in ("initializer", "regularizer", "constraint")
        for owner in ("", "kernel_", "bias_", "recurrent_", "embeddings_", "depthwise_", "pointwise_", "activity_")
    },
}
IDENTIFIER_POSITIONS = {
    "compile": ("optimizers", "losses"),
    "Activation": ("activations",),
    "Dense": ("", "activations"),
}
_IRREGULAR = {"sgd": "SGD", "rmsprop": "RMSprop", "adamw": "AdamW", "l1": "L1", "l2": "L2", "l1_l2": "L1L2"}
# Keras picks the metric for these from the loss and the output's shape.
_CHOSEN_LATER = frozenset({"accuracy", "acc", "crossentropy", "ce"})


def resolve_identifier(module: str, text: str) -> str:
    """The name that Keras looks up for `text`, or nothing."""
    if not text.isidentifier() or text in _CHOSEN_LATER:
        return ""
    if module == "optimizers" or (module in ("initializers", "regularizers", "constraints") and text.islower()):
        text = _IRREGULAR.get(text.lower()) or text.title().replace("_", "")
    return f"tf.keras.{module}.{text}"
