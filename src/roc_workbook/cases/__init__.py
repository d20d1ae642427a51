"""The cases: what the readers make, and all the rest consumes."""
