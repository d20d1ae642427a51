"""Exercises for students, and the marking of what they hand in.

An exercise gives a table of scores and a threshold, and sets eight tasks. A task is made up of *items*, the
things that a student works out: a column of the table, such as tp, or a single answer, such as roc_auc. An
*entry* is what the student puts in one cell. `problem` lists the items and works them out, and `mistakes`
says which entries count as right and which show a known mistake.

To make an exercise, `exercise` writes the student's copy and the teacher's *key*, which is an ordinary
workbook with a sheet of answers in front. `worksheet` lays out both, and `self_marking` adds ticks and hints
to a copy that is for practice. `variants` writes a set of exercises, with cases drawn by `sampling`, for the
students that `roster` finds in a `class_table`.

To mark, `marking` reads the `keys` and goes through the `returned` files. For each, `submission` finds its
key, `entries` finds what the student typed, `notation` reads that, and `grading` gives the points. `owners`
settles for which of the `members` of the class it counts. `gradebook`, `feedback` and `upload` present the
results. `lists` writes the CSV files that list the variants or the marks, and `file_names` names the files.
"""
