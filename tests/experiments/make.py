import os
import subprocess
import sys
from pathlib import Path


def make(*arguments):
    """Run make with the environment of these tests in place of .venv."""
    command = ["make", "--old-file=install", f"VENV={sys.prefix}", "VECTORS=", *arguments]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "MAKEFLAGS": ""}
    return subprocess.run(
        command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True
    )
