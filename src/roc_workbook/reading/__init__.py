"""What users bring, turned into validated `Cases`.

There are four entry points:

    files.read_file         a file of any supported format, or standard input
    files.read_frame        a pandas, polars or Arrow table
    lists.read_sequences    labels and scores as Python's lists, arrays or Series
    lists.read_pasted       labels and scores as two pasted texts

A table goes through four steps, each in a folder. `files.py` runs them in order, and is the place to start.

    1. formats      bytes to cells
    2. table        cells to a table with named columns
    3. choosing     the table to the columns and rows that are used
    4. validating   those columns to cases

Lists are already columns, so they need only the last step. All steps share the folder `cells`, which reads
a cell as a number, a label or a grade. A folder imports only from `cells` and from the steps before it.

Where the evidence settles a question, the reader goes ahead and says so in a `Note`. Where it leaves real
doubt, the reader raises an `InputError` that names the option which settles it.
"""
