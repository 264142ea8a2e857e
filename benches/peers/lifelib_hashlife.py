"""Steps a Life pattern with python-lifelib's HashLife. Prints its population and the seconds."""

import importlib
import sys
import time


def main(path: str, generations: int) -> None:
    tree = importlib.import_module("lifelib").load_rules("b3s23").lifetree(memory=1000)
    started = time.perf_counter()
    stepped = tree.load(path)[generations]
    seconds = time.perf_counter() - started
    print(stepped.population, seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
