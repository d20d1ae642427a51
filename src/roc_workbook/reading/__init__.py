"""What users bring, turned into validated `Cases`.

There are three entry points:

    reader.Reader           a file of any supported format, standard input, or a pandas, polars or Arrow table
    lists.read_sequences    labels and scores as Python's lists, arrays or Series
    pasted.read_pasted      labels and scores as two pasted texts

A table goes through five steps, each in a folder. `reader.py` runs the first two, and keeps what they give.
`steps.py` runs the others, and is the place to start.

    1. formats      bytes to cells
    2. table        cells to a table with named columns
    3. choosing     the table to the columns and rows that are used
    4. reshaping    running totals, rates or a column for each class to the usual columns
    5. validating   those columns to cases

Lists are already columns, so they need only the last step. All steps share the folder `cells`, which reads
a cell as a number, a label or a grade. A folder imports only from `cells` and from the steps before it.

Where the evidence settles a question, the reader goes ahead and says so in a `Note`. Where it leaves real
doubt, the reader raises an `InputError` whose `choices` are the options that would settle it.
"""
