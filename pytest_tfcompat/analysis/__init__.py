"""Matching recorded changes against a user's source, which is read and never run.

`discovery` and `source` find and parse the files. `interpret` works out what each line refers to, and `patterns` which
changes concern it. `findings` and `notes` decide what is reported, and `scanner` runs these stages in order.
"""
