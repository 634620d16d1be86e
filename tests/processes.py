import subprocess
import sys


def start(arguments, prelude="", **streams):
    """Run `firth` as a process, after the Python code in `prelude`."""
    command = [sys.executable, "-c", f"import sys\n{prelude}\nfrom firth.cli import main\nmain()", *map(str, arguments)]
    return subprocess.Popen(command, text=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams)
