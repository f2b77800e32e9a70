import tensorflow.compat.v1 as tf
from .tfcompat_shims import v1_dense


def decode(x):
  x = v1_dense(x, 4)
  return v1_dense(x, 2)
