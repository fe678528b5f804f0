"""What turns the Markdown pages and the docstrings into a site."""
