"""Cross-validated trials on a population: their design, their scores and their likelihood ratios."""
