"""``python -m verlan``."""

from verlan.cli import main

if __name__ == "__main__":
    main()
