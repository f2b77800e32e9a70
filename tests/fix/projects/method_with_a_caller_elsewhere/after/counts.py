import tensorflow as tf


class Count(tf.keras.metrics.Metric):
    def __init__(self):
        super().__init__()
        self.total = self.add_weight(name="total", shape=(), initializer="zeros")

    def reset_state(self):
        self.total.assign(5.0)

    reset_states = reset_state

    def result(self):
        return self.total
