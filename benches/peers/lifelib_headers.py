"""Prints the directory of python-lifelib's C++ headers, once it has generated those for Life."""

import importlib
from pathlib import Path

lifelib = importlib.import_module("lifelib")
lifelib.load_rules("b3s23")
print(Path(str(lifelib.__file__)).parent)
