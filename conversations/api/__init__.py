"""REST views over the functions that the pages call."""
