"""Runners: each turns a Job into Runs, and knows no hole and no language by name.

`in-sandbox/` holds the scripts that run on the other side of the sandbox. They import nothing
from the harness.
"""

from pathlib import Path

INSIDE = Path(__file__).resolve().with_name("in-sandbox")
