"""`python -m patlab` is the `patlab` command."""

from patlab.cli import main

if __name__ == "__main__":
    main(prog_name="patlab")
