"""fit, its data, callbacks and optimizers, as they behaved on an earlier release."""

import tensorflow as tf


def freeze_for_other_models(model):
    """As in Keras 2, a model that was compiled before it was frozen still trains itself."""

    def trainable(layer):
        inner = [each for part in getattr(layer, "layers", []) for each in trainable(part)]
        return [(layer, layer.trainable), *inner]

    def train_step(data):
        for layer, was_trainable in compiled:
            layer.trainable = was_trainable
        try:
            return own_step(data)
        finally:
            model.trainable = False

    compiled, own_step = trainable(model), model.train_step
    if getattr(model, "compiled", False):
        model.train_step = train_step
    model.trainable = False


def logged_loss(model):
    """Keras 2's compiled_loss, which also updated the loss that is logged."""

    def compute(y_true, y_pred, sample_weight=None, regularization_losses=None):
        loss = model.compute_loss(None, y_true, y_pred, sample_weight) - sum(model.losses)
        loss += sum(regularization_losses or [])
        for metric in model.metrics:
            if metric.name == "loss":
                metric.update_state(loss, sample_weight=tf.shape(tf.nest.flatten(y_pred)[0])[0])
        return loss

    return compute


def names_of_results(model):
    """Keras 2's metrics_names: the name of each value that evaluate and train_on_batch return."""
    names = [name for metric in model.metrics if getattr(metric, "built", True) for name in names_within(metric)]
    return tf.nest.flatten(model._flatten_metrics_in_order({name: name for name in names}))


def names_within(metric):
    """A metric may give a dict of results."""
    result = metric.result()
    return list(result) if isinstance(result, dict) else [metric.name]


def with_the_loss_first(history):
    """Put fit's history in the order of Keras 2: the losses, the metrics, and then those of the validation."""
    names = sorted(history.model.get_metrics_result(), key=lambda name: not name.endswith("loss"))
    order = [*names, *("val_" + name for name in names), *history.history]
    history.history = {name: history.history[name] for name in order if name in history.history}
    return history


def lists_as_tuples(batch):
    """Keras 3 takes several inputs or targets in a tuple, and not in a list."""
    if not isinstance(batch, (list, tuple)) or any(isinstance(each, (int, float, str)) for each in batch):
        return batch
    return tuple(map(lists_as_tuples, batch))


def batches_as_tuples(batches):
    """The batches of a generator, with tuples in place of lists."""
    return (lists_as_tuples(batch) for batch in batches) if hasattr(batches, "send") else batches


class SomeBatches(tf.keras.utils.PyDataset):
    """As in Keras 2, each epoch takes `steps` batches of a Sequence, from its start or in a new random order."""

    def __init__(self, sequence, steps, shuffle=True):
        super().__init__()
        self.sequence, self.steps, self.shuffle = sequence, min(steps, len(sequence)), shuffle
        self.choose()

    def choose(self):
        import random

        self.order = list(range(len(self.sequence)))
        if self.shuffle:
            random.shuffle(self.order)

    def __len__(self):
        return self.steps

    def __getitem__(self, index):
        return self.sequence[self.order[index]]

    def on_epoch_end(self):
        self.sequence.on_epoch_end()
        self.choose()


class RestoreOnlyOnStop(tf.keras.callbacks.EarlyStopping):
    """As up to TensorFlow 2.15, a run that is not stopped keeps its last weights."""

    def on_train_end(self, logs=None):
        if self.stopped_epoch:
            super().on_train_end(logs)


class StopBelowBaseline(tf.keras.callbacks.EarlyStopping):
    """As up to TensorFlow 2.11, an epoch counts as better only if it also beats the baseline."""

    def on_epoch_end(self, epoch, logs=None):
        if not epoch and self.baseline is not None:
            self.best = self.baseline
        super().on_epoch_end(epoch, logs)


class LoggingLrMEMBER(tf.keras.callbacks.MEMBER):
    """As in Keras 2, it logs the learning rate as "lr"."""

    def on_epoch_end(self, epoch, logs=None):
        super().on_epoch_end(epoch, logs)
        if logs and "learning_rate" in logs:
            logs["lr"] = logs.pop("learning_rate")


def with_period(checkpoint_class):
    """Keras 2's `period`: a checkpoint is considered only after every so many epochs."""

    class Periodic(checkpoint_class):
        def __init__(self, *arguments, period=1, **options):
            super().__init__(*arguments, **options)
            self.period, self.waited = period, 0

        def on_epoch_end(self, epoch, logs=None):
            self.waited = (self.waited + 1) % self.period
            if not self.waited:
                super().on_epoch_end(epoch, logs)

    return Periodic


def minimize_with(optimizer, loss, var_list, tape=None):
    """Keras 2's Optimizer.minimize."""
    if callable(loss):
        with tf.GradientTape() as tape:
            loss = loss()
    var_list = var_list() if callable(var_list) else var_list
    return optimizer.apply_gradients(zip(tape.gradient(loss, var_list), var_list))


def rows_summed(gradients_and_variables):
    """As in Keras 2, a row that was looked up several times gets one update, from the sum of its gradients."""
    for gradient, variable in gradients_and_variables:
        if isinstance(gradient, tf.IndexedSlices):
            rows, places = tf.unique(gradient.indices)
            values = tf.math.unsorted_segment_sum(gradient.values, places, tf.shape(rows)[0])
            gradient = tf.IndexedSlices(values, rows, gradient.dense_shape)
        yield gradient, variable


def summing_rows(optimizer):
    """An optimizer for fit that updates an embedding as in Keras 2."""
    optimizer = tf.keras.optimizers.get(optimizer)
    apply = optimizer.apply_gradients
    optimizer.apply_gradients = lambda pairs: apply(list(rows_summed(pairs)))
    return optimizer


def keras_optimizer(old):
    """The Keras optimizer with the steps of tf.train's gradient descent, momentum or Adam."""
    if old.get_name() == "Adam":
        return tf.keras.optimizers.Adam(old._lr, old._beta1, old._beta2, old._epsilon)
    return tf.keras.optimizers.SGD(
        old._learning_rate, getattr(old, "_momentum", 0.0), getattr(old, "_use_nesterov", False)
    )


def as_column(x):
    """As up to TensorFlow 2.6, a vector of inputs gets an axis for its one feature."""
    return x[:, None] if getattr(x, "ndim", None) == 1 else x
