"""Run every benchmark, each in a process of its own. That takes about two hours on two cores."""

import argparse
import pkgutil
import subprocess
import sys

import benchmarks

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("folder", help="the data folder that docs/benchmarks.md describes")
folder, failed = parser.parse_args().folder, []
for module in pkgutil.iter_modules(benchmarks.__path__):
    if module.name not in ("__main__", "harness"):
        print(f"\n## {module.name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{module.name}", folder]).returncode:
            failed.append(module.name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
