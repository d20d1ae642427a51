"""The machinery on the Helpers sheet, between Data and the sheets that teach.

Data may hold labels, counts or weights, and numbers or grades, in a live or a fixed order. The other sheets
seldom need to know which. They read the table `sorted`, and get the formulas that differ from three places:

- `order.order_of` for the live sort or the fixed order,
- `amounts.amounts_of` for labels, counts or weights,
- `threshold` for numbers or grades.

Nothing here imports from `sheets`.
"""
