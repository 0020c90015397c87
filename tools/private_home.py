"""Keeps the tests, the soak and the benchmark out of the user's own folders, on every system.

Run with a folder, it prints the environment variables to set, one to a line.
"""

import sys
from pathlib import Path, PurePath

_SUBFOLDERS = {
    # platformdirs reads these on Linux and macOS.
    "XDG_DATA_HOME": "data",
    "XDG_CONFIG_HOME": "config",
    "XDG_CACHE_HOME": "cache",
    "XDG_VIDEOS_DIR": "videos",
    # It reads these on Windows, where one folder holds the data, the settings and the cache.
    "WIN_PD_OVERRIDE_LOCAL_APPDATA": "data",
    "WIN_PD_OVERRIDE_MYVIDEO": "videos",
    # These libraries choose their folders without platformdirs.
    "MPLCONFIGDIR": "matplotlib",
    "DASK_CONFIG": "dask",
}


def private_home(folder: PurePath) -> dict[str, str]:
    """Return the environment variables that keep a program's settings, recordings and videos in a folder.

    The folder's path must be absolute, since platformdirs ignores a relative one.
    """
    if not folder.is_absolute():
        raise ValueError(f"{folder} is not an absolute path")
    return {name: str(folder / subfolder) for name, subfolder in _SUBFOLDERS.items()}


if __name__ == "__main__":
    for name, value in private_home(Path(sys.argv[1]).absolute()).items():
        print(f"{name}={value}")
