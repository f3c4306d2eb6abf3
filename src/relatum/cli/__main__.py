"""The `relatum` command."""

import gc
import io
import os
import signal
import sys

import typer

from relatum import RelatumError
from relatum.cli import database, evaluate, ingest, jobs, pairs, terms
from relatum.cli.console import reporting, with_flags

app = typer.Typer(
    help="How related two words, concepts or documents are, and why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (pairs, terms, jobs, ingest, database, evaluate):
    app.add_typer(commands.app)


def main() -> None:
    """Run the command line. A user's mistake is one message and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that drafts are removed.
    gc.set_threshold(100_000)  # A command mostly makes objects that last: modules, then rows.
    try:
        with reporting():
            app(prog_name="relatum")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (RelatumError, OSError) as error:
        sys.exit(f"Error: {with_flags(str(error))}")
    except MemoryError:
        sys.exit("Error: Out of memory. Free some, or give less input at a time.")
    finally:
        gc.freeze()  # Skips garbage collection at exit.


if __name__ == "__main__":
    main()
