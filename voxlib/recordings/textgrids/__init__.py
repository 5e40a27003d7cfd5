"""TextGrids: their files, tiers, speakers and vowel labels."""
