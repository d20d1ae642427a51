"""What a workbook says about itself, in cells, so that `--check` needs to know no layout."""
