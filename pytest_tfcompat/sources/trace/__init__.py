"""Evidence from one run on the old release: which lines of the user's source ran, and on which objects.

`probing` puts probes into a copy of the source, `running` runs the command there, and `facts` holds what it showed.
"""
