"""`exercise` writes the student's copy and the teacher's *key*, a workbook with a sheet of answers in front.

`worksheet` lays out both, and `self_marking` adds ticks and hints to a copy that is for practice. `variants`
writes a set of exercises, with cases drawn by `sampling`.
"""
