"""Calculates a written workbook and compares it with the reference."""
