"""A policy gradient that samples its actions with NumPy, with a rate that Python decays: 2.15 to 2.22."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
payouts = np.array([0.2, 0.5, 0.9])
logits = tf.Variable([0.1, 0.0, -0.1])
optimizer = tf.keras.optimizers.SGD(0.3)
baseline = 0.0
for episode in range(20):
    with tf.GradientTape() as tape:
        policy = tf.nn.softmax(logits / 1.5)
        action = int(np.searchsorted(np.cumsum(policy.numpy())[:-1], rng.rand()))
        reward = float(rng.rand() < payouts[action])
        loss = (baseline - reward) * tf.math.log(policy[action])
        loss += 0.05 * tf.reduce_sum(policy * tf.math.log(policy))
    optimizer.apply_gradients([(tape.gradient(loss, logits), logits)])
    baseline += 0.2 * (reward - baseline)
    if episode % 8 == 7:
        optimizer.learning_rate.assign(optimizer.learning_rate * 0.5)
print("policy", tf.nn.softmax(logits).numpy())
