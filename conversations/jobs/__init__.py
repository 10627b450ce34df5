"""Background jobs. The database is the truth about them; a Celery message carries only an id."""
