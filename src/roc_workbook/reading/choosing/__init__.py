"""Step 3 of reading: choosing the columns and the rows to use.

`columns.py` takes a `Body` and the user's options, and gives the column for each role. Once those columns are
read, `totals.py` gives the rows that only sum up others, and `conditions.py` the rows that meet --where.
"""
