"""The entry point. Until the command line is imported, it cannot report a Ctrl-C itself."""

import sys


def main() -> None:
    try:
        from . import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
