"""Files → tables → a checked batch → the database, all or nothing."""
