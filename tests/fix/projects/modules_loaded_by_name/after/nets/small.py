from nets.base import *


class Network(Base):
    def run(self):
        return tf.Session().run(self.x, {self.x: 1.0})
