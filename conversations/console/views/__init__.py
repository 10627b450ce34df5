"""One module for each tab of a catalogue, and one for people."""
