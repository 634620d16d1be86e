"""Finds a Chromium for the tests. Run as a script, as `make test` does, it installs one if there is none."""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress

from playwright.sync_api import sync_playwright

ADVICE = "There is no Chromium for the explorer's tests. Install one, or set FIRTH_BROWSER to its path."
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_APT = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", "-o", "Acquire::Retries=3"]


def find(playwright):
    """The program in FIRTH_BROWSER, or a Chromium on the PATH, or the one that `playwright install` fetched."""
    setting = os.environ.get("FIRTH_BROWSER")
    places = [setting] if setting else [*_NAMES, playwright.chromium.executable_path]
    return next(filter(None, map(shutil.which, places)), None)


def _steps():
    """Commands to run in turn until there is a browser. An update that fails may still have renewed enough."""
    if os.environ.get("FIRTH_BROWSER"):
        return
    # Ubuntu's package is only a pointer to a snap.
    with suppress(OSError):
        if platform.freedesktop_os_release()["ID"] == "debian" and os.geteuid() == 0:
            yield [*_APT, "update"]
            yield [*_APT, "install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]
    yield [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]


def main():
    with sync_playwright() as playwright:
        for command in _steps():
            if find(playwright) is None:
                print(*command, flush=True)
                environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
                subprocess.run(command, stdin=subprocess.DEVNULL, env=environment, check=False)
        is_missing = find(playwright) is None
    if is_missing:
        print(ADVICE, file=sys.stderr)
    return int(is_missing and "CI" in os.environ)


if __name__ == "__main__":
    sys.exit(main())
