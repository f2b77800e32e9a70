"""What the probes in a copy of the user's source report. sources/trace/ puts them there, and reads the reports."""
