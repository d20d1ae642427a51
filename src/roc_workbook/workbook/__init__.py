"""What a workbook holds: from cases and options to a description of every cell, with its expected value.

`plan` makes the decisions, and `book` lists the sheets. Each module of `sheets` describes one sheet, by
writing on a `Page` about a `Predictor`. `helpers` describes the machinery between Data and those sheets.
"""
