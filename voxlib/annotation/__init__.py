"""Draft TextGrids and transcripts, for the examiner to correct."""
