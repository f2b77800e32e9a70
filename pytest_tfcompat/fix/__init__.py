"""Editing the lines that a scan finds. Only the text of the tokens concerned is replaced."""
