"""Starts the report, from wherever this folder lies."""

import os
import signal
import sys

# Ctrl-C ends it as it ends the other commands, with no traceback, also during the slow imports.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
# Python put this folder first on the path, where statistics.py would hide the standard library's.
sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# The arrays are small, and the report forks.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

try:
    from report.command import main
except ImportError as error:
    print(
        f"gclab: {sys.executable} cannot make a report: {error}. It needs matplotlib, SciPy and Jinja2: "
        '"scripts/run report" installs them, or set GCLAB_PYTHON to a Python that has them',
        file=sys.stderr,
    )
    sys.exit(2)

sys.exit(main(*sys.argv[1:]))
