"""What the reports of comparisons and validations say. Nothing here changes a likelihood ratio."""
