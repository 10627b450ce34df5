"""Items' titles and descriptions, by their words and by their meaning."""
