"""Descriptions to bytes. openpyxl makes the package; `rows` writes the cells."""
