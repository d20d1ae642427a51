"""Exercises, variants and marking."""
