import tensorflow as tf
from shared import nets

with tf.Session() as session:
    x = nets.graph_input()
    print(session.run(nets.doubled(x), {x: [1.0]}))
