"""One module for each sheet that people read."""
