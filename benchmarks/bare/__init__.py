"""The site, plus a bare Django view to compare with: the same server, middleware and database."""
