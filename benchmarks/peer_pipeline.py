"""The transformers question-answering pipeline, run by the Python of the peer's own venv.

    peer_pipeline.py MODEL PAIRS

PAIRS is a JSON file of [question, context]. Prints JSON: the answers, and the seconds they took
once the model was loaded.
"""

import json
import sys
import time
from pathlib import Path

from transformers import pipeline

ask = pipeline("question-answering", sys.argv[1], device="cpu")
pairs = json.loads(Path(sys.argv[2]).read_bytes())
began = time.perf_counter()
answers = [ask(question=question, context=context)["answer"] for question, context in pairs]
print(json.dumps({"answers": answers, "seconds": time.perf_counter() - began}))
