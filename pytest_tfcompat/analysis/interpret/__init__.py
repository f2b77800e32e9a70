"""What each line of source refers to, worked out without running it."""
