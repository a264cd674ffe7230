"""`python -m textklas`."""

from textklas.cli import main

if __name__ == "__main__":
    main()
