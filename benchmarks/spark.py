"""Time `textklas.spark.tag` beside a pandas UDF around the usual recipe, on two local executors.

python benchmarks/spark.py LABELLED TEXTS

Give a million texts or more: Spark's own cost for a job is most of a small one.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import pandas as pd
import peers
import pyspark
from pyspark.sql import DataFrame, SparkSession, functions

import textklas

ROUNDS, EXECUTORS = 5, 2


def session() -> SparkSession:
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        PYSPARK_PYTHON=sys.executable,
    )
    builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]")
    builder.config("spark.ui.enabled", False).config("spark.ui.showConsoleProgress", False)
    spark = builder.config("spark.driver.host", "127.0.0.1").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.sparkContext.addPyFile(peers.__file__)
    return spark


def recipe_tagger(spark: SparkSession, recipe: peers.Recipe) -> Callable[[DataFrame], DataFrame]:
    shared = spark.sparkContext.broadcast(recipe)

    @functions.pandas_udf("string")
    def predict(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for texts in batches:
            yield pd.Series(shared.value.predict(texts))

    return lambda frame: frame.withColumn("predicted", predict("text"))


def rates(tag: Callable[[DataFrame], DataFrame], frames: list[DataFrame]) -> Iterator[float]:
    for frame in frames:
        rows, start = frame.count(), time.perf_counter()
        tag(frame).write.format("noop").mode("overwrite").save()
        yield rows / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", help="A file or corpus to train both on.")
    parser.add_argument("texts", help="A file of distinct texts; each round tags a sixth of it.")
    options = parser.parse_args()
    train, unseen = textklas.read(options.labelled), textklas.read(options.texts)
    examples = [train[train.attrs[column]] for column in ("text_column", "label_column")]
    texts = unseen[unseen.attrs["text_column"]].dropna().tolist()
    model = textklas.TextClassifier(tune=False).fit(*examples).model_
    with session() as spark:
        parts = (pd.DataFrame({"text": texts[at :: ROUNDS + 1]}) for at in range(ROUNDS + 1))
        frames = [spark.createDataFrame(part).repartition(EXECUTORS).cache() for part in parts]
        taggers = {
            "textklas.spark.tag": lambda frame: textklas.spark.tag(frame, model, "text"),
            "pandas UDF, recipe": recipe_tagger(spark, peers.Recipe("nb").fit(*examples)),
        }
        print(f"{len(texts) // len(frames):,} rows a job.\n")
        print("| | first job, rows/s | median of the next five |\n|---|--:|--:|")
        for name, tag in taggers.items():
            first, *later = rates(tag, frames)
            print(f"| {name} | {first:,.0f} | {median(later):,.0f} |")


if __name__ == "__main__":
    main()
