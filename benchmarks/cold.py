"""Time one call in a new process, as users meet it: `python cold.py MODEL TEXTS.pickle [THREADS]`.

Prints the seconds of the call, which comes after loading and one trivial batch.
"""

import pickle
import sys
import time
from pathlib import Path

import textklas

if __name__ == "__main__":
    texts, model = pickle.loads(Path(sys.argv[2]).read_bytes()), textklas.load(sys.argv[1])
    model.threads = int(sys.argv[3]) if sys.argv[3:] else None
    model.predict(["uji coba"])
    started = time.perf_counter()
    model.predict(texts)
    print(time.perf_counter() - started)
