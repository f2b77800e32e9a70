import tensorflow as tf


def freeze(names):
    return frozen(tf.compat.v1.Session(), names)


def frozen(session, names):
    return session.run(tf.compat.v1.placeholder(tf.float32)), names


def size():
    return 2
