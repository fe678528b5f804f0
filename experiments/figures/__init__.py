"""The scripts behind the figures of the manual."""
