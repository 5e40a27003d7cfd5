"""Audio, TextGrids, labels and manifests; quality; simulated conditions."""
