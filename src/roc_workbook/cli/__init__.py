"""The `make-workbook` command.

command.py   Parses the command line. It imports nothing heavy, so that help is quick.
help.py      The texts of -h and --help.
run.py       Runs the job that the options ask for, and prints its outcome.
asking.py    Puts a question on a terminal, or lists its choices for a script.
report.py    The short result that is printed.
terminal.py  Shows progress, and stops tidily at Ctrl-C.
streams.py   Prints safely, and gives the exit code.
"""
