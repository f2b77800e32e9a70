import tensorflow as tf
if __name__ == "__main__":
    tf.compat.v1.disable_v2_behavior()
import net


def name():
    return net.x.name


if __name__ == "__main__":
    print(name())
