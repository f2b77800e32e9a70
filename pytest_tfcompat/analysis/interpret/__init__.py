"""Working out what each line refers to, without running it.

`project` finds and orders the modules, and `reader` reads one. It puts together the parts of the interpreter: `names`,
`operators`, `calls`, `assignments`, `imports`, `branches` and `definitions` each handle some kinds of node, and share a
`walk`. They compute `values`, take in what a run showed through `witness`, and make `sites` through `noting`.
"""
