"""Step 1 of reading: the bytes of a file, or a data frame, to cells.

`load.py` fetches the bytes and picks the module for their format. Text and workbooks give a `Grid` of rows,
in which the table has yet to be found. JSON and data frames state their columns, and give `NamedColumns`.
"""
