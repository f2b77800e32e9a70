"""Editing the lines that a scan finds. Only the text of the tokens concerned is replaced.

A rule in `rules/` turns a finding and the `Project` into a `Fix` or a `Skipped`. `applying` makes fixes in a
`WorkingCopy`, `porting` scans and applies until nothing is left to do, and `trials` lets runs choose among the fixes.
"""
