"""Settings, URLs and the entry points of web and worker processes."""
