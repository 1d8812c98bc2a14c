"""The command line, ``kde-core``."""

import os
import sys
from collections.abc import Sequence

from kde_core.cli.arguments import parse
from kde_core.errors import InputError
from kde_core.wording import printable

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        if arguments.command == "serve":
            from kde_core.site import serve

            serve(arguments.port, open_browser=not arguments.no_open)
        else:
            from kde_core.cli.analysis import run

            run(arguments)
    except InputError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough memory for this input.")
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has seen enough. Python flushes once more on exit, so give it somewhere to write.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except OSError as error:
        return _refuse(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    return 0


def _refuse(message: str) -> int:
    print(f"kde-core: {printable(message)}", file=sys.stderr)
    return BAD_INPUT
