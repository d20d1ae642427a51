"""Exercises for students, and the marking of what they hand in.

An exercise gives a table of scores and a threshold, and sets eight tasks. A task is made up of *items*, the
things that a student works out: a column of the table, such as tp, or a single answer, such as roc_auc. An
*entry* is what the student puts in one cell. `problem` lists the items and works them out, `notation` reads
an entry, and `mistakes` says which entries count as right and which show a known mistake.
"""
