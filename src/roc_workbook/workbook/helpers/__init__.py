"""The machinery on the Helpers sheet. Labels, grades, counts, weights and the fixed order end here."""
