"""The command `warpfarm` of an installation by pip. The program takes the place of the interpreter."""

import os
import signal
import sys

from ._sweeps import PROGRAM


def main() -> None:
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores these, and the program would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["warpfarm", *sys.argv[1:]])


if __name__ == "__main__":
    main()
