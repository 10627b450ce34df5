"""The visitor's pages, on the site and embedded in another."""
