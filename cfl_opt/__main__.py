"""`python -m cfl_opt` is `cfl-opt`."""

from .cli.main import main

if __name__ == "__main__":
    main()
