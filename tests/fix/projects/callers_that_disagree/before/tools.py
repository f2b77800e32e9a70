def start_over(thing):
    thing.reset_states()
