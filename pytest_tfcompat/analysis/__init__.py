"""Matching recorded changes against a user's source, with what a run showed of it if there was one.

`discovery` finds the files, `documents` holds each, and `source` and `parsing` make its trees. `interpret` works out
what each line refers to, and `patterns` which changes concern it. `findings` and `notes` decide what is reported, and
`scanner` runs these stages in order.
"""
