"""How a public file reaches the cache, with its hash checked."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pooch


@dataclass(frozen=True)
class RemoteFile:
    """A file, by its place in the cache or a mirror, its address and its SHA-256.

    An address that starts with "pip:" is a wheel, fetched by the user's own pip configuration.
    """

    name: str
    address: str
    sha256: str | None

    def fetch(self) -> Path:
        """Return the cached copy, getting it first if it is missing or damaged."""
        cache = Path(os.environ.get("INFOCLUST_DATA") or pooch.os_cache("infoclust"))
        target = cache.expanduser() / self.name
        pooch.get_logger().setLevel("WARNING")
        try:  # pooch moves a download into place only after its hash has passed
            path = pooch.retrieve(
                self.address, self.sha256, target.name, target.parent, downloader=self._download
            )
        except (OSError, ValueError) as error:
            raise self.failure(str(error)) from error
        return Path(path)

    def failure(self, cause: str) -> OSError:
        """Describe a failed or corrupt download, with the way around it."""
        return OSError(
            f"Could not get {self.name} from {self._mirrored() or self.address}: {cause}\n"
            f"To use a copy of {self.address}, set INFOCLUST_MIRROR to a folder that holds it as "
            f"{self.name} (now: {os.environ.get('INFOCLUST_MIRROR') or 'not set'})."
        )

    def _mirrored(self) -> Path | None:
        mirror = os.environ.get("INFOCLUST_MIRROR")
        if mirror and (copy := Path(mirror).expanduser() / self.name).is_file():
            return copy
        return None

    def _download(self, address: str, target: str, _: object) -> None:
        if copy := self._mirrored():
            shutil.copyfile(copy, target)
        elif address.startswith("pip:"):
            with tempfile.TemporaryDirectory() as folder:
                # Wheels only: for a source archive, pip would run its build script.
                pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
                done = subprocess.run(
                    [*pip, "--dest", folder, address.removeprefix("pip:")],
                    capture_output=True,
                    text=True,
                )
                if done.returncode:
                    raise OSError(done.stderr.strip().rpartition("\n")[2])
                shutil.copyfile(Path(folder) / Path(self.name).name, target)
        else:
            pooch.HTTPDownloader(timeout=30)(address, target, None)
