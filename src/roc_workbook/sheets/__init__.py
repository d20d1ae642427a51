"""What each sheet of the workbook holds."""
