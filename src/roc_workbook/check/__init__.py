"""`--check`: is a workbook of ours still sound, after edits and saves by other programs?"""
