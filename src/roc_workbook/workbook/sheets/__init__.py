"""A module for each sheet that readers look at. Start with `roc`, from which all the others follow.

Each formula is given together with the value that Python expects of it. These modules seldom ask what kind
of data there is: `helpers` gives them the formulas that depend on that.
"""
