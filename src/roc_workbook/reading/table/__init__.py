"""Step 2 of reading: finding the table among the cells.

`body.body_of` takes a `Grid` or `NamedColumns` and gives a `Body`, whose columns can be found by name and
read one by one. From here on the format makes no difference. In a grid, `header.py` first finds the start.
"""
