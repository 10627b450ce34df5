"""The analyst's pages and figures."""
