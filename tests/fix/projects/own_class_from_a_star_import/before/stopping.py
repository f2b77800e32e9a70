class EarlyStopping:
    def __init__(self, restore_best_weights):
        self.restores = restore_best_weights
