"""Drawing graphs and their figures. Its modules need the `notebook` extra, and are imported on first use."""
