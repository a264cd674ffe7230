"""Time `textklas.spark.tag` beside a pandas UDF around the usual recipe, on two local executors.

python benchmarks/spark.py LABELLED TEXTS ASPECTS

Give half a million texts or more: Spark's own cost for a job is most of a small one.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import pandas as pd
import peers
import pyspark
import served
from pyspark.sql import DataFrame, SparkSession, functions
from timing import print_header, print_row

import textklas

ROUNDS, SMALL_ROUNDS, EXECUTORS = 5, 3, 2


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
    examples, texts, models = served.inputs(served.parser(__doc__).parse_args())
    with session() as spark:
        taggers = {
            f"textklas, {name}": partial(textklas.spark.tag, model=model, text_column="text")
            for name, model in models.items()
        }
        taggers["pandas UDF, recipe"] = recipe_tagger(spark, peers.Recipe("nb").fit(*examples))
        # Each job has texts of its own: first the large jobs, then small ones of a tenth the rows.
        small = len(texts) // (10 * (ROUNDS + 1) + SMALL_ROUNDS)
        sizes, unseen = [10 * small] * (ROUNDS + 1) + [small] * SMALL_ROUNDS, iter(texts)
        parts = (pd.DataFrame({"text": islice(unseen, size)}) for size in sizes)
        frames = [spark.createDataFrame(part).repartition(EXECUTORS).cache() for part in parts]
        large = f"{10 * small:,} rows"
        print_header("rows/s", f"first job, {large}", "the next five", f"jobs of {small:,} rows")
        for name, tag in taggers.items():
            first, *later = rates(tag, frames)
            medians = median(later[:ROUNDS]), median(later[ROUNDS:])
            print_row([name, *(f"{rate:,.0f}" for rate in (first, *medians))])


if __name__ == "__main__":
    main()
