"""pytest as it runs inside Pyodide. Tests of what exists only natively are skipped, and the summary lists them."""

import sys

import pytest

NATIVE_ONLY = (
    "scipy",
    "pandas",
    "sklearn",
    "matplotlib",
    "KDEpy",
    "PIL",
    "h5py",
    "pynwb",
    "neo",
    "quantities",
    "pynapple",
    "playwright",
    "kde_core.cli",
    "kde_core.site",
)


class SkipNativeOnly:
    """An import hook that skips a test which itself imports a native package. The library's imports still fail."""

    def find_spec(self, name, path=None, target=None):
        if name in NATIVE_ONLY:
            frame = sys._getframe(1)
            while frame.f_globals["__name__"].startswith(("importlib", "_frozen_importlib")):
                frame = frame.f_back
            if frame.f_globals["__name__"].startswith("tests."):
                pytest.skip(f"{name} is native only", allow_module_level=True)


if __name__ == "__main__":
    options = [
        "-m",
        "not native",
        "-rfEs",
        "--capture=sys",
        "--ignore=tests/wasm/running.py",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:faulthandler",
    ]
    sys.meta_path.append(SkipNativeOnly())
    sys.exit(int(pytest.main([*options, *sys.argv[1:]])))
