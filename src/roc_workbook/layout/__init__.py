"""A way to describe a workbook without knowing any address. It knows nothing of statistics.

`blocks` has the descriptions, `terms` builds small formulas together with their values, `placement` gives
every block its rows and every name its address, and `template` has the words and styles.
"""
