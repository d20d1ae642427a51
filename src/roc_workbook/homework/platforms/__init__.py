"""What comes from a learning platform, and what goes back to it.

`roster` finds the students in a `class_table`, and `upload` fills in their points. `returned` opens what they
handed in. `file_names` names the files and zips that go out, and `lists` writes our own CSV files.
"""
