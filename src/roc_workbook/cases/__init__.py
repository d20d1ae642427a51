"""Validated cases: what `reading` makes, and what all the later parts work from.

`table.py` has `Cases`, which holds a `ScoreTable` for each predictor. A table's `Scale` knows numbers from
grades, and its `Tally` knows labels from counts and weights.
"""
