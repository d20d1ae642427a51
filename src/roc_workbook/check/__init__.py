"""`--check`: is a workbook of ours still sound, after edits and saves by other programs?

The check knows no layout. It finds cells by their defined names, and learns the rest from the record
that every workbook carries (see the package `record`). Start with `run.py`.

    run.py       The steps of the check, in order.
    saved.py     The workbook: as the file stores it, and as the engine calculates it.
    format.py    What the check must ask of each format version. format1.py to format3.py answer.
    spelling.py  Makes the engine and Python read entries as a spreadsheet program does.
    data.py      Reads the cases and the inputs that the workbook holds, for Python to compute from.
    values.py    Compares the stored values with the engine's, and the engine's with Python's.
    report.py    What was found.
"""
