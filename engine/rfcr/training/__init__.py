"""Fits this method's parts, with torch. Serving never imports it."""
