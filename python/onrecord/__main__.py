"""Starting the `onrecord` command in a process of its own."""

import atexit
import gc


def run() -> None:
    """Run the command on this process's arguments, and exit."""
    # Searches for garbage among the imports, and again at the exit, would take over a tenth of a
    # short run and free nothing of use.
    gc.disable()
    from onrecord.cli import main

    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    main(prog_name="onrecord")


if __name__ == "__main__":
    run()
