"""Programs that need an edit. Each leaves a value in `result`."""

HEAD = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

X = np.ones((4, 2), "float32")

def line(units=1):
    return keras.Sequential([layers.Dense(units, kernel_initializer="ones", input_shape=(2,))])

def compiled():
    model = line()
    model.compile("sgd", "mse")
    return model

"""

FROM_1X = {
    "an optimizer that is named by text": """
        model = line()
        model.compile("nadam", "mse")
        model.fit(X, X[:, :1], epochs=3, verbose=0)
        result = model.get_weights()[0].tolist()
    """,
    "losses and monitors of 1.x": """
        model = keras.Sequential([layers.Dense(1, kernel_initializer="ones")])
        model.compile("sgd", keras.losses.cosine_similarity, metrics=["mae"])
        stop = keras.callbacks.EarlyStopping(monitor="auc")
        result = model.fit(X[:, :1], np.ones((4, 1)), verbose=0).history
        result = {name: float(values[0]) for name, values in result.items()}
        stop.set_model(model)
        stop.on_train_begin()
        result["minimises"] = bool(stop.monitor_op(0, 1))
    """,
    "a graph program": """
        x = tf.placeholder(tf.float32, [None, 2])
        with tf.variable_scope("net"):
            w = tf.get_variable("w", [2, 1], initializer=tf.ones_initializer())
        loss = tf.reduce_sum(tf.nn.dropout(tf.matmul(x, w), 1.0), reduction_indices=0)
        step = tf.train.AdamOptimizer(0.1).minimize(loss, tf.contrib.framework.get_or_create_global_step())
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            result = [float(session.run([loss, step], {x: X})[0]) for _ in range(2)]
    """,
    "contrib's initializers": """
        normal = tf.get_variable("a", [200, 200], initializer=tf.contrib.layers.xavier_initializer(uniform=False))
        scaled = tf.get_variable("b", [200, 200], initializer=tf.contrib.layers.variance_scaling_initializer())
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            result = [round(float(values.std()), 2) for values in session.run([normal, scaled])]
    """,
    "contrib's sequence loss": """
        logits, weights = tf.constant(np.arange(12, dtype="float32").reshape(2, 2, 3) ** 0.5), [[1.0, 0.5], [0.0, 2.0]]
        loss = tf.contrib.seq2seq.sequence_loss(logits, tf.constant([[0, 1], [2, 0]]), weights=tf.constant(weights))
        result = float(tf.Session().run(loss))
    """,
    "contrib's unrolled helpers": """
        steps = [tf.constant(X * n / 4) for n in (1, 2)]
        with tf.variable_scope("net", initializer=tf.constant_initializer(0.3)):
            cells = [tf.contrib.rnn.BasicRNNCell(units) for units in (1, 2)]
            outputs, _, _ = tf.contrib.rnn.static_bidirectional_rnn(*cells, steps, dtype=tf.float32)
        targets, weights = [[0, 1, 2, 0], [2, 2, 1, 0]], [tf.constant([1.0, 0.5, 0.0, 2.0])] * 2
        losses = tf.contrib.legacy_seq2seq.sequence_loss_by_example(outputs, targets, weights)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            result = session.run(losses).tolist()
    """,
    "the tutorials' MNIST": """
        import gzip, tempfile
        from tensorflow.examples.tutorials.mnist import input_data
        source, folder = tempfile.mkdtemp(), tempfile.mkdtemp() + "/new"
        for part, count in (("train", 9), ("t10k", 2)):
            for name, header in (("images-idx3", [2051, count, 2, 3]), ("labels-idx1", [2049, count])):
                with gzip.open(f"{source}/{part}-{name}-ubyte.gz", "wb") as file:
                    file.write(np.array(header, ">i4").tobytes() + bytes(range(np.prod(header[1:]))))
        fetched = input_data.read_data_sets(folder, one_hot=True, validation_size=2, seed=3, source_url=f"file://{source}/")
        arrays = [array for size in (4, 3, 5, 4) for array in fetched.train.next_batch(size)]
        plain = input_data.read_data_sets(folder, dtype=tf.uint8, reshape=False, validation_size=2)
        arrays += [*plain.validation.next_batch(1, shuffle=False), plain.test.images, plain.test.labels]
        result = [[each.dtype.name, each.tolist()] for each in arrays]
        result += [fetched.train.epochs_completed, plain.train.num_examples]
    """,
    "an optimizer of the old kind": """
        class Halving(keras.optimizers.Optimizer):
            def __init__(self):
                super().__init__("Halving")
                self._set_hyper("share", 0.5)

            def _create_slots(self, variables):
                pass

            def _resource_apply_dense(self, grad, var):
                return var.assign_sub(self._get_hyper("share") * grad)

            def get_config(self):
                return {}

        model = line()
        model.compile(Halving(), "mse")
        model.train_on_batch(X, X[:, :1])
        result = model.get_weights()[0].tolist()
    """,
    "a dataset's iterator": """
        def numbers():
            return tf.data.Dataset.range(3)
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            result = int(session.run(numbers().batch(2).make_one_shot_iterator().get_next())[1])
    """,
    "classes and probabilities": """
        result = [line(units).predict_classes(X, verbose=0).tolist() for units in (1, 2)]
        model = line()
        result += [model.predict_classes(X).tolist(), model.predict_proba(X / 4).tolist()]
    """,
    "a layer's old methods": """
        model = compiled()
        model._make_predict_function()
        result = [keras.backend.eval(layers.ReLU().apply(tf.ones([1, 2]))).tolist()]
    """,
    "aliases of Python's types": """
        kinds = [np.float, np.int, np.bool, np.object, np.complex, np.str]
        result = [np.dtype(kind).kind for kind in kinds]
    """,
}

V1 = """
        v1 = tf.compat.v1
        v1.disable_v2_behavior()
        images = v1.placeholder_with_default(np.sin(np.arange(150, dtype="f4")).reshape(2, 5, 5, 3), [None, 5, 5, 3])
        steps = images[:, 0]

        def trained(outputs, feed=None):
            variables = v1.global_variables()
            outputs = tf.nest.flatten(outputs)
            loss = tf.add_n([tf.reduce_mean(tf.square(each - 1)) for each in outputs])
            loss += v1.losses.get_regularization_loss()
            step = v1.train.GradientDescentOptimizer(0.01).minimize(loss)
            with v1.Session() as session:
                session.run(v1.global_variables_initializer())
                for each in v1.trainable_variables():
                    each.load(np.cos(np.arange(each.shape.num_elements())).reshape(each.shape.as_list()) / 3, session)
                before = session.run(outputs, feed)
                for update in [*v1.get_collection("update_ops"), step]:  # Two updates of one variable would race.
                    session.run(update, feed)
                values = [*before, *session.run([loss, *variables])]
            shapes = [each.shape.as_list() for each in outputs]
            return [[each.name for each in variables], shapes, [round(float(abs(each).mean()), 4) for each in values]]
"""

FROM_KERAS_2 = {
    "tf.layers, shared through a scope": V1
    + """
        training = v1.placeholder_with_default(False, [])

        def net(x):
            x = v1.layers.conv2d(x, 4, 3, padding="same", activation=tf.nn.relu, kernel_regularizer=tf.nn.l2_loss)
            x = v1.layers.batch_normalization(x, training=training, momentum=0.5)
            x = v1.layers.conv2d_transpose(v1.layers.max_pooling2d(x, 2, 2), 2, [3, 2], strides=2, use_bias=False)
            x = v1.layers.conv2d_transpose(v1.layers.average_pooling2d(x, (2, 1), 1), 2, 3, (2, 1), "same")
            x = v1.layers.dense(v1.layers.conv1d(x[:, 0], filters=2, kernel_size=2, dilation_rate=2), 3, "tanh")
            x = v1.layers.dropout(v1.layers.flatten(x), 0.0, training=training)
            x = v1.layers.batch_normalization(v1.layers.dense(x, 2), scale=False, training=True)
            return v1.layers.dense(v1.layers.dropout(x, 0.5), 2, name="head")

        with v1.variable_scope("net"):
            first = net(images)
        with v1.variable_scope("net", reuse=True):
            second = net(2 * images)
        twice = [v1.layers.dense(steps, 1, name="twin", reuse=reuse) for reuse in (None, True)]
        result = trained([first, second, twice], {training: True})
    """,
    "the cells of 1.x": V1
    + """
        cells = v1.nn.rnn_cell
        stack = cells.MultiRNNCell([cells.DropoutWrapper(cells.BasicLSTMCell(2), 1.0), cells.GRUCell(3)])
        start = stack.zero_state(tf.shape(steps)[0], tf.float32)
        stacked, state = v1.nn.dynamic_rnn(stack, steps, initial_state=start, sequence_length=[5, 3])
        forwards, backwards = cells.LSTMCell(2, forget_bias=0.5), cells.BasicRNNCell(1)
        both = v1.nn.bidirectional_dynamic_rnn(forwards, backwards, steps, dtype="float32")
        flat = cells.BasicLSTMCell(2, state_is_tuple=False, name="flat")
        unrolled = v1.nn.static_rnn(flat, tf.unstack(steps, axis=1), dtype=tf.float32, scope="static")
        pair = cells.LSTMStateTuple(state[0].c, state[0].h)
        result = trained([stacked, both, unrolled, pair])
    """,
    "a model that is saved to a folder and to a file, and loaded": """
        import tempfile
        folder = tempfile.mkdtemp()
        model = line()
        model.save(folder + "/folder")
        keras.models.save_model(model, folder + "/file", save_format="h5")
        loaded = [keras.models.load_model(folder + "/folder"), keras.models.load_model(folder + "/file")]
        served = tf.saved_model.load(folder + "/folder").signatures["serving_default"](tf.constant(X))
        result = [each(X).numpy().tolist() for each in loaded] + [{k: v.numpy().tolist() for k, v in served.items()}]
    """,
    "weights in a checkpoint, from which training goes on": """
        import tempfile
        folder = tempfile.mkdtemp()

        def with_adam():
            model = line()
            model.compile(keras.optimizers.Adam(0.1), "mse")
            return model

        model = with_adam()
        model.train_on_batch(X, 9 * X[:, :1])
        model.save_weights(folder + "/run/last")
        model.save_weights(folder + "/plain", save_format="h5")
        resumed, plain, bare = with_adam(), line(), line()
        resumed.load_weights(tf.train.latest_checkpoint(folder + "/run"))
        resumed.train_on_batch(X, X[:, :1])
        plain.load_weights(folder + "/plain")
        bare.load_weights(folder + "/run/last")
        result = [np.round(each.get_weights()[0], 4).tolist() for each in (resumed, plain, bare)]
    """,
    "a checkpoint after every second epoch": """
        import os, tempfile
        folder = tempfile.mkdtemp()
        rare = keras.callbacks.ModelCheckpoint(folder + "/a{epoch}.keras", period=2)
        each = keras.callbacks.ModelCheckpoint(folder + "/b{epoch}.keras", period=1)
        compiled().fit(X, X[:, :1], epochs=5, callbacks=[rare, each], verbose=0)
        result = sorted(os.listdir(folder))
    """,
    "a callback that sets its model, and asks for the rate": """
        class Halver(keras.callbacks.Callback):
            def set_model(self, model):
                self.model = model

            def on_epoch_end(self, epoch, logs=None):
                if hasattr(self.model.optimizer, "lr"):
                    keras.backend.set_value(self.model.optimizer.lr, 0.005)

        model = compiled()
        model.fit(X, X[:, :1], epochs=2, callbacks=[Halver()], verbose=0)
        result = model.get_weights()[0].tolist()
    """,
    "NumPy's ptp and newshape": """
        a = np.reshape(np.arange(6), newshape=(2, 3))
        result = [a.ptp(0).tolist(), int(a.ptp())]
    """,
    "two metrics for each of two outputs": """
        x = keras.Input((2,))
        model = keras.Model(x, [layers.Dense(1, kernel_initializer="ones", name=name)(x) for name in "ab"])
        model.compile("sgd", ["mse", "mse"], metrics=["mae", "mse"])
        result = model.evaluate(X, [X[:, :1], 5 * X[:, :1]], verbose=0, return_dict=True)
    """,
    "a stateful layer in an inner model is reset": """
        ones = dict(kernel_initializer="ones", recurrent_initializer="ones")
        inner = keras.Sequential([layers.SimpleRNN(1, input_shape=(2, 1), batch_size=4, stateful=True, **ones)])
        model = keras.Sequential([inner])
        result = [model(X[..., None] / 9).numpy().tolist() for _ in range(2)]
        model.reset_states()
        result += [model(X[..., None] / 9).numpy().tolist()]
    """,
    "the backend's functions on a symbolic tensor, and a pooling of the default size": """
        K = keras.backend
        x = keras.Input((2, 2, 1))
        y = K.sum(K.square(x) - K.exp(layers.AveragePooling2D()(x)), axis=-1)
        y = K.mean(K.log(K.abs(y)), 1, True) + K.max(y, axis=[1, 2], keepdims=True) - K.min(y)
        result = keras.Model(x, y)(np.arange(4, dtype="f4").reshape(1, 2, 2, 1)).numpy().tolist()
    """,
    "layers with shims keep their names, and are saved": """
        import tempfile
        words = keras.Input((3,), dtype="int32")
        embedded = layers.Embedding(3, 2, embeddings_initializer="ones", mask_zero=True)(words)
        x = layers.Add()([embedded, layers.Lambda(tf.ones_like, output_shape=(3, 2))(embedded)])
        x = layers.Dropout(0.5, seed=1)(layers.Multiply()([x, embedded]))
        x = layers.LSTM(1, dropout=0.2, kernel_initializer="ones", recurrent_initializer="ones")(x)
        model, batch = keras.Model(words, x), np.array([[1, 2, 0]])
        model.compile("sgd", keras.losses.MeanSquaredError())
        result = [[each.name for each in model.layers[1:]], model.predict(batch, verbose=0).tolist()]
        model.fit(batch, batch[:, :1], verbose=0)
        small = keras.Sequential([layers.Dropout(0.5, seed=1), layers.Dense(1, kernel_initializer="ones")])
        small(X)
        folder = tempfile.mkdtemp()
        small.save(folder + "/a.keras")
        small.save(folder + "/a.h5")
        copies = [keras.models.load_model(folder + "/a.keras"), keras.models.load_model(folder + "/a.h5")]
        result += [each(X, training=True).numpy().tolist() for each in copies]
    """,
    "a stateful stack": """
        ones = dict(kernel_initializer="ones", recurrent_initializer="ones")
        model = keras.Sequential()
        model.add(layers.SimpleRNN(1, batch_input_shape=(4, 2, 1), stateful=True, return_sequences=True, **ones))
        model.add(layers.SimpleRNN(1, batch_input_shape=(4, 2, 1), stateful=True, **ones))
        result = [model(X[..., None] / 9).numpy().tolist() for _ in range(2)] + [len(model.layers)]
    """,
    "a loss and a metric that are added": """
        class Watched(layers.Layer):
            def call(self, x):
                self.add_metric(tf.reduce_mean(x), name="level")
                return x

        x = keras.Input((2,))
        code = Watched()(layers.Dense(1, kernel_initializer="ones")(x))
        model = keras.Model(x, layers.Dense(1, kernel_initializer="ones", name="out")(code))
        model.add_loss(layers.Lambda(tf.reduce_mean, output_shape=())(code))
        model.compile("sgd", "mse", metrics=["mae"])
        history = model.fit(X, X[:, :1], epochs=2, verbose=0).history
        result = [history["loss"], history["level"], history["mae"]]
    """,
    "a subclass with Keras 2's habits, trained": """
        class Block(layers.Layer):
            def __init__(self):
                super().__init__(True)

            def build(self, shape):
                positions = tf.range(2.0)
                self.shift = tf.cast(positions, tf.float32)

            def call(self, x, factor, **kwargs):
                if not self.weights:
                    self.gain = self.add_weight(name="gain", shape=(), initializer="ones")
                if tf.reduce_sum(x) > 0:
                    x = x * factor
                return self.gain * x + self.shift + (1.0 if kwargs.get("training", False) else 0.0)

        class Net(keras.Model):
            def __init__(self):
                super().__init__(self)
                self.block = Block()

            def call(self, x):
                return self.block(x, 2.0)

        model = Net()
        model.build((None, 2))
        result = [len(model.weights)]
        model.compile("sgd", "mse", metrics=["mae", "mse"])
        result += model.fit(X, X, epochs=2, verbose=0).history["loss"]
        result.append(dict(zip(model.metrics_names, model.evaluate(X, X, verbose=0))))
    """,
    "a module that trains its layers": """
        class Agent(tf.Module):
            def __init__(self):
                self.net, self.gain = layers.Dense(1, kernel_initializer="ones"), tf.Variable(2.0)

        agent = Agent()
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(agent.gain * agent.net(X))
        variables = agent.trainable_variables
        keras.optimizers.SGD(0.1).apply_gradients(zip(tape.gradient(loss, variables), variables))
        result = [each.numpy().tolist() for each in agent.variables]
    """,
    "lists from a Sequence, of which some batches are taken": """
        class Batches(keras.utils.Sequence):
            def __len__(self):
                return 3

            def __getitem__(self, index):
                return [X, X * index], X[:, :1]

        inputs = [keras.Input((2,)), keras.Input((2,))]
        model = keras.Model(inputs, [layers.Dense(1, kernel_initializer="ones")(layers.Add()(inputs))])
        model.compile("sgd", "mse")
        result = model.fit(Batches(), steps_per_epoch=2, epochs=3, shuffle=False, verbose=0).history["loss"]
        result.append(list(model.output.shape))
    """,
    "ragged sequences, forwards and backwards": """
        batch = tf.ragged.constant([[[0.1]], [[0.2], [0.3]]], ragged_rank=1)
        ones = dict(kernel_initializer="ones", recurrent_initializer="ones", return_sequences=True)
        forwards, backwards = layers.SimpleRNN(1, **ones), layers.SimpleRNN(1, go_backwards=True, **ones)
        result = [forwards(batch).to_list(), backwards(batch).to_list()]
    """,
    "encoded words in a model": """
        words = keras.Input((1,), dtype="string")
        lookup = layers.StringLookup(vocabulary=["a", "b"], output_mode="one_hot")
        text = layers.TextVectorization(vocabulary=["a", "b"], output_mode="count")
        model = keras.Model(words, [layers.Concatenate()([lookup(words), lookup(words)]), text(words)])
        result = [each.numpy() for each in model(tf.constant([["a"], ["b a"]]))]
    """,
    "configs with old keys": """
        import json, tempfile, h5py
        path = tempfile.mkdtemp() + "/old.h5"
        keras.Sequential([keras.Input((1, 1, 1)), layers.DepthwiseConv2D(1, depthwise_initializer="ones")]).save(path)
        with h5py.File(path, "r+") as file:
            config = json.loads(file.attrs["model_config"])
            config["config"]["layers"][1]["config"]["groups"] = 1
            file.attrs["model_config"] = json.dumps(config)
        result = [keras.models.load_model(path)(tf.ones([1, 1, 1, 1])).numpy().item()]
        result.append(layers.LSTM.from_config({"units": 2, "time_major": False}).units)
        result.append(layers.Dense(1, "linear", kernel_initializer="ones")(X).numpy().tolist())
        result.append(layers.Dense(1, activation="LeakyReLU", kernel_initializer="ones")(-X).numpy().tolist())
    """,
    "layers are counted after an op": """
        x = keras.Input((2,))
        result = len(keras.Model(x, tf.nn.relu(x)).layers)
    """,
    "small things that moved": """
        class Cost(keras.losses.Loss):
            def call(self, y_true, y_pred):
                return tf.one_hot(y_true, 2) * y_pred

        class Padded(layers.Layer):
            def call(self, x, **kwargs):
                return tf.cast(kwargs["mask"], "float32")

        x = keras.Input((2,))
        model = keras.Model(x, layers.Dropout(0.5)(x))
        gru = tf.compat.v1.keras.layers.GRU(1, kernel_initializer="ones", recurrent_initializer="ones")
        result = [Cost()(tf.constant([1]), X[:1]).numpy(), len(model.non_trainable_variables), gru(X[None]).numpy()]
        result.append(Padded()(layers.Masking()(X[None])).numpy())
    """,
    "a fixed batch, for a layer without state": """
        model = keras.Sequential([layers.Dense(1, kernel_initializer="ones", batch_input_shape=(4, 2))])
        result = [model.get_weights()[0].tolist(), model(X).numpy().tolist()]
    """,
    "a schedule as a scheduler": """
        model = compiled()
        scheduler = keras.callbacks.LearningRateScheduler(keras.optimizers.schedules.ExponentialDecay(0.1, 1, 0.5))
        model.fit(X, X[:, :1], epochs=2, callbacks=[scheduler], verbose=0)
        result = model.get_weights()[0].tolist()
    """,
    "minimize with a tape": """
        weight = tf.Variable(1.0)
        with tf.GradientTape() as tape:
            loss = weight * weight
        keras.optimizers.SGD(0.25).minimize(loss, var_list=[weight], tape=tape)
        result = float(weight)
    """,
    "a list from an array, for a model that is kept on tf": """
        tf.model = compiled()
        result = tf.model.predict(X.tolist(), verbose=0).tolist()
    """,
    "generators": """
        def batches():
            while True:
                yield X, X[:, :1]
        model = compiled()
        model.fit_generator(batches(), 2, epochs=1, verbose=0, workers=1, use_multiprocessing=False)
        result = [model.evaluate_generator(generator=batches(), steps=1, verbose=0)]
        result += model.predict_generator(batches(), 1, verbose=0).tolist()
    """,
    "ops on symbolic tensors": """
        x = keras.Input((2,))
        y = tf.concat([tf.nn.relu(x), tf.square(x)], axis=1)
        y = tf.expand_dims(tf.cast(y, tf.float32), -1)
        parts = [tf.reduce_mean(y, 1), tf.reduce_sum(y, axis=1), tf.reduce_max(y, 1), tf.reduce_min(y, 1)]
        model = keras.Model(x, layers.Concatenate()(parts))
        result = [model(3 * X).numpy().tolist(), x.get_shape().as_list()]
    """,
    "a variable of a layer": """
        class Scale(layers.Layer):
            def __init__(self):
                super().__init__()
                self.gain = tf.Variable(initial_value=[2.0, 3.0], trainable=True, name="gain")
            def call(self, x):
                return x * self.gain
        model = keras.Sequential([keras.Input((2,)), Scale()])
        model.compile("sgd", "mse")
        model.train_on_batch(X, X)
        result = model.get_weights()[0].tolist()
    """,
    "names of files": """
        import os
        best = keras.callbacks.ModelCheckpoint(os.path.join(".", "best.ckpt"), save_weights_only=True)
        compiled().fit(X, X[:, :1], verbose=0, callbacks=[best, keras.callbacks.ModelCheckpoint("all.hdf5")])
        model = line()
        model.load_weights("./best.ckpt")
        result = [model.get_weights()[0].tolist(), os.path.exists("all.hdf5")]
    """,
    "names of losses and activations": """
        result = []
        for model in (line(), line()):
            model.compile("sgd", loss="huber_loss")
            result.append(model.evaluate(X, X[:, :1], verbose=0))
            model.compile("sgd", "kullback_leibler_divergence")
            result.append(model.evaluate(X / 4, X[:, :1], verbose=0))
        result.append(layers.Dense(1, kernel_initializer="ones", activation="hard_sigmoid")(X).numpy().tolist())
        result.append(float(keras.losses.Huber(reduction=keras.losses.Reduction.AUTO)(X, 2 * X)))
    """,
    "plain numbers as data and steps": """
        model, data = compiled(), tf.data.Dataset.from_tensors((X, X[:, :1])).repeat()
        model.fit(data, steps_per_epoch=3 / 2, validation_data=data, validation_steps=2 / 2, verbose=0)
        result = [model.evaluate(data, steps=4 / 2, verbose=0), model.evaluate([[1.0, 2.0]], [[3.0]], verbose=0)]
    """,
    "early stopping": """
        stops = [keras.callbacks.EarlyStopping("val_top_acc"), keras.callbacks.EarlyStopping(monitor="val_gap")]
        result = []
        for stop in stops:
            stop.set_model(compiled())
            stop.on_train_begin()
            for epoch, value in enumerate([1.0, 2.0]):
                stop.on_epoch_end(epoch, {stop.monitor: value})
            result.append(float(stop.best))
    """,
    "shapes of layers": """
        layer = layers.Dense(3)
        layer(keras.Input((2,)))
        result = [list(layer.input_shape), list(line().layers[0].output_shape)]
    """,
    "ops on several symbolic tensors": """
        x = keras.Input((2,))
        rows = tf.reshape(tf.where(x > 0, x, 2 * x), [tf.shape(x)[0], 1, 2])
        result = keras.Model(x, tf.einsum("bij,bj->bi", rows, x)).predict(X * [1, -1], verbose=0).tolist()
    """,
    "losses by output": """
        x = keras.Input((2,))
        model = keras.Model(x, [layers.Dense(1, kernel_initializer="ones", name=name)(x) for name in "ab"])
        model.compile("sgd", loss={"a": "mse", "b": "mse"}, metrics=[keras.metrics.MeanAbsoluteError(name="gap")])
        logs = model.evaluate(X, [X[:, :1], 5 * X[:, :1]], verbose=0, return_dict=True)
        result = [logs["a_gap"], logs["b_gap"]]
    """,
    "a custom step with a penalty": """
        class Trainer(keras.Model):
            def train_step(self, data):
                x, y = data
                with tf.GradientTape() as tape:
                    guess = self(x, training=True)
                    loss = self.compiled_loss(y, guess, regularization_losses=self.losses)
                self.optimizer.apply_gradients(zip(tape.gradient(loss, self.weights), self.weights))
                self.compiled_metrics.update_state(y, guess)
                return {each.name: each.result() for each in self.metrics}

        x = keras.Input((2,))
        model = Trainer(x, layers.Dense(1, kernel_initializer="ones", kernel_regularizer="l2")(x))
        model.compile("sgd", "mse", metrics=["mae"])
        result = model.fit(X, 5 * X[:, :1], batch_size=3, epochs=2, verbose=0).history
    """,
    "a GAN with a layer that stays frozen": """
        critic = line()
        critic.add(layers.Dense(1, kernel_initializer="ones", trainable=False))
        critic.compile("sgd", "mse")
        critic.trainable = False
        both = keras.Sequential([line(2), critic])
        both.compile("sgd", "mse")
        for _ in range(2):
            critic.train_on_batch(X, 0 * X[:, :1])
            both.train_on_batch(X, X[:, :1])
        result = [float(weight.sum()) for weight in (*critic.get_weights(), both.predict(X, verbose=0))]
    """,
    "the signature of a sequential model": """
        import tempfile
        model = keras.Sequential([keras.Input((2,), name="row"), layers.Dense(1, name="score")])
        folder = tempfile.mkdtemp(dir=".")
        tf.saved_model.save(model, folder)
        result = sorted(tf.saved_model.load(folder).signatures["serving_default"](row=tf.constant(X)))
    """,
    "scalars as text": """
        result = str(list(tf.constant([0.1, 0.25]).numpy()))
    """,
    "a private class": """
        from keras.src.engine import keras_tensor
        result = isinstance(keras.Input((2,)), keras_tensor.KerasTensor)
    """,
    "moved names": """
        import keras.backend as K
        from keras.layers.experimental.preprocessing import Rescaling
        labels = keras.utils.to_categorical([1], 2, dtype="int32")
        result = [float(K.sum(K.square(Rescaling(2.0)(X)))), labels, float(np.Inf)]
    """,
    "weights as an argument": """
        result = layers.Dense(1, weights=[np.array([[1.0], [2.0]]), np.array([4.0])])(X).numpy().tolist()
    """,
    "the rate in a history": """
        slower = keras.callbacks.LearningRateScheduler(lambda epoch: 0.5)
        result = float(compiled().fit(X, X[:, :1], verbose=0, callbacks=[slower]).history["lr"][0])
    """,
}

# For edits that are made only on trial: the case whose edits are trusted, and a program.
ON_TRIAL = {
    "text_of_fetched_scalars": """
        result = str([tf.constant(0.5).numpy()])
        print(result)
    """,
    "float_of_one_element_tensor": """
        result = float(line()(X)[0])
    """,
    "repeated_sparse_indices": """
        model = keras.Sequential([layers.Embedding(3, 1, embeddings_initializer="ones")])
        model.compile("adam", "mse")
        model.fit(np.array([[0, 0, 1]]), np.zeros((1, 3, 1)), epochs=3, verbose=0)
        result = model.get_weights()[0].tolist()
    """,
    "batch_norm_moving_variance": """
        norm = layers.BatchNormalization(momentum=0.5)
        model = keras.Sequential([norm, layers.Conv2D(1, 1, kernel_initializer="ones")])
        model.compile("sgd", "mse")
        images = np.arange(8, dtype="float32").reshape(2, 2, 1, 2)
        model.fit(images, images[..., :1], epochs=2, verbose=0)
        result = [each.tolist() for each in model.get_weights()]
    """,
}
