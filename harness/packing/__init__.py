"""Shorter spellings of a Python program, and the way back. Nothing here runs the program."""

from harness.packing.candidates import Form, forms
from harness.packing.evaluation import NotPacked
from harness.packing.unpacking import unpack

__all__ = ["Form", "NotPacked", "forms", "unpack"]
