"""The `make-workbook` command."""
