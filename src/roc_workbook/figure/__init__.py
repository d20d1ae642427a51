"""The ROC figure. `contents` says what it shows, and `plot` draws that with matplotlib."""
