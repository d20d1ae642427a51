"""Step 4 of reading: the chosen columns to validated cases.

`assemble.py` takes a `RawColumn` for each role and each score, and gives `Cases`. `gaps.py` deals with rows
that lack a value, and `doubts.py` with cases that are valid but may not be what they seem.
"""
