"""The Django apps. Each imports only those before it in INSTALLED_APPS."""
