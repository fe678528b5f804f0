"""Speed, reach and agreement. These need a quiet machine."""
