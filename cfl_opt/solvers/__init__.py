"""One file a method, and one registry."""
