"""Starts the `fantosoc` command."""

import os
import signal


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our own threads already fill the cores
    # Ctrl-C waits until the modules are loaded, and there is a handler to report it.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    from fantosoc.cli import main as command_line

    command_line.main()


if __name__ == "__main__":
    main()
