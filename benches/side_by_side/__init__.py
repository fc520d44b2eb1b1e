"""linkweave and its peers, measured in one run, with their answers checked."""
