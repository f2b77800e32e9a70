import tensorflow as tf


def freeze(names):
    return frozen(tf.Session(), names)


def frozen(session, names):
    return session.run(tf.placeholder(tf.float32)), names


def size():
    return 2
