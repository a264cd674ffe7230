"""What a user would write with pandas and fastText. usage: MODEL.bin IN.csv OUT.csv"""

import re
import sys

import fasttext
import pandas as pd

model_path, source, target = sys.argv[1:]
token = re.compile(r"\w+|[^\w\s]")
table = pd.read_csv(source, dtype=str, keep_default_na=False)
texts = [" ".join(token.findall(text.lower())) for text in table["full_text"]]
labels, chances = fasttext.load_model(model_path).predict(texts)
table["predicted"] = [label[0].removeprefix("__label__") for label in labels]
table["confidence"] = [chance[0] for chance in chances]
table.to_csv(target, index=False)
