"""Descriptions to bytes, and the proof that those bytes calculate what Python does."""
