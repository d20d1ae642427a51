"""The words and styles of the sheets."""
