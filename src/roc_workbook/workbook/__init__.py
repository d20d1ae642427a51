"""The plan of a workbook, and one module for each sheet. Nothing else writes a formula for it."""
