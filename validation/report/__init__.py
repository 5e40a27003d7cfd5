"""Reports: one description, written as a PDF and as a workbook."""
