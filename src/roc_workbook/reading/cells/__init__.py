"""What every step shares: cells as they were found, and what they mean.

`raw.py` has the types in which cells pass from step to step. The other modules take a `RawColumn`, and give
its numbers, its classes or the levels of its grades.
"""
