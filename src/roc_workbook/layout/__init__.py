"""Descriptions of sheets, the addresses behind their names, and words and styles. Nothing of ROC."""
