"""Reading and writing our versioned JSON files."""
