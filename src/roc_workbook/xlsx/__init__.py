"""Turns a described workbook into the bytes of an .xlsx file, and proves its formulas against Python.

An .xlsx file is a zip archive of XML files, called parts. The work starts from a `Placement`, which gives
every described cell its address:

1. `skeleton` has openpyxl make the parts, with sheets that still lack their cells. It draws on `styles`,
   `charts` and `printing`, and on `sizing` for the heights of rows and the sizes of charts.
2. `rows` writes the cells as XML, and `strings` collects their texts.
3. `package` puts those rows into the skeleton's sheets, and zips the parts.
4. `verify` has the spreadsheet engine (`engine`) calculate the file, and compares every result with Python's.
   Its `checked_bytes` runs all four steps, and is how the rest of the program gets a file. For a large
   workbook, `halves` gives it two files to calculate at once.

The cells are written by hand for three reasons. openpyxl cannot store a formula's result beside the formula,
so previews and pandas would find empty cells. It rounds numbers to 16 digits, which can turn two different
scores into a tie. And it makes an object for each cell, which is too slow for millions of them.
"""
