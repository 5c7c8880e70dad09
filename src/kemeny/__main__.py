"""The entry point of the `kemeny` command, and of ``python -m kemeny``."""

import gc
import os
import signal


def main() -> None:
    """Load the command line, and run it."""
    # A KeyboardInterrupt inside an import prints a traceback, and there is nothing to clean up yet.
    listening = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if listening:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    # Imports make no garbage, and collecting during them would add a tenth to the start-up time.
    gc.disable()
    from kemeny.cli.app import run_and_exit

    gc.freeze()
    gc.enable()
    if listening:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    run_and_exit()


if __name__ == "__main__":
    main()
