"""The mathematics of RFCR. Items, attributes and users are row numbers here, and nothing imports Django."""
