"""`python -m chicago_lab` is the `chicago` command."""

from chicago_lab.cli import main

if __name__ == "__main__":
    main()
