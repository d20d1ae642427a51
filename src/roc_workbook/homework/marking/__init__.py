"""`run` reads the `keys` and goes through the returned files.

For each, `submission` finds its key, `entries` finds what the student typed, and `grading` gives the points.
`owners` settles for which of the class's `members` it counts. `gradebook` and `feedback` present the results.
"""
