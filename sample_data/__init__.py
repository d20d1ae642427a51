"""The data behind the ready lessons."""
