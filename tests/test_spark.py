import operator
import sys
import tempfile
from pathlib import Path

import pytest

import textklas
from textklas.errors import ConfigError, DataError

pyspark = pytest.importorskip("pyspark")


@pytest.fixture(scope="module")
def spark():
    """Two executor processes of one core each, on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "50",
        }
        with pyspark.sql.SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def posts():
    return textklas.read("contoh-sentimen")


@pytest.fixture(scope="module")
def model(posts):
    return textklas.TextClassifier(tune=False).fit(posts.text, posts.label).model_


def local(model, texts):
    tagged = model.tag(texts).astype(object)
    return list(tagged.where(tagged.notna(), None).itertuples(index=False, name=None))


def test_a_label_a_column_goes_by_column(spark, posts):
    labels = posts[["label"]].assign(
        panjang=posts.text.str.len().gt(80).map({True: "a", False: "b"})
    )
    model = textklas.TextClassifier(tune=False).fit(posts.text, labels).model_
    texts = [None, *posts.text[:20]]
    frame = spark.createDataFrame(list(enumerate(texts)), "id long, text string")
    tagged = textklas.spark.tag(frame, model, "text")
    assert tagged.columns[2::2] == ["predicted_label", "predicted_panjang"]
    assert [row[2:] for row in sorted(tagged.collect())] == local(model, texts)


def test_results_equal_local_ones_with_nulls_and_empty_partitions(spark, model, posts, tmp_path):
    texts = [None] * 60 + ["", "@akun", *posts.text, None]
    frame = spark.createDataFrame(list(enumerate(texts)), "id long, `isi.teks` string")
    frame = frame.repartition(6, frame.id % 3)
    assert 0 in frame.rdd.glom().map(len).collect()
    model.save(tmp_path / "m.tkl")
    tagged = textklas.spark.tag(frame, tmp_path / "m.tkl", "isi.teks")
    assert tagged.columns == ["id", "isi.teks", "predicted", "confidence"]
    rows = sorted(tagged.collect())
    assert [row[1] for row in rows] == texts
    assert [row[2:] for row in rows] == local(model, texts)
    assert textklas.spark.tag(frame.limit(0), model, "isi.teks").collect() == []


def test_each_of_two_workers_loads_the_model_once(spark, model, tmp_path):
    class Footprint:
        def __reduce__(self):
            return tempfile.mkdtemp, ("", "", str(tmp_path))

    class Counted(textklas.Model):
        """Unpickles as `model`, and leaves a folder each time."""

        def __reduce__(self):
            return operator.getitem, ((model, Footprint()), 0)

    counted = Counted(model.contents)
    frame = spark.range(100, numPartitions=10).selectExpr("'bagus' as text")
    assert len(textklas.spark.tag(frame, counted, "text").collect()) == 100
    assert spark.sparkContext.defaultParallelism == 2
    assert len(list(tmp_path.iterdir())) in (1, 2)


@pytest.mark.parametrize("labels", [[1, 5], [["a", "b"], ["c"]]])
def test_labels_keep_their_type_and_taken_names_are_numbered(spark, labels):
    texts = ["bagus", "jelek"]
    classifier = textklas.TextClassifier("nb").fit(texts, labels)
    frame = spark.createDataFrame([(text, 0) for text in texts], ["text", "predicted"])
    tagged = textklas.spark.tag(frame, classifier, "text")
    assert tagged.columns == ["text", "predicted", "predicted_2", "confidence_2"]
    assert [row[2:] for row in tagged.collect()] == local(classifier, texts)


def test_a_model_of_columns_is_refused_on_the_driver(spark):
    rows = {"likes": [1, 9]}
    model = textklas.TextClassifier(columns=["likes"]).fit(rows, ["a", "b"])
    with pytest.raises(ConfigError, match="reads only texts"):
        textklas.spark.tag(spark.createDataFrame([("a",)], "text string"), model, "text")


def test_mistakes_are_explained_on_the_driver(spark, model):
    with pytest.raises(DataError, match="Choose from: id"):
        textklas.spark.tag(spark.range(1), model, "text")
    with pytest.raises(DataError, match="trained model"):
        textklas.spark.tag(spark.range(1), textklas.TextClassifier(), "id")


def test_an_entity_model_adds_names_and_spans(spark):
    texts = ["😡 Pak Joko Widodo tiba di Medan", None]
    frame = spark.createDataFrame(list(enumerate(texts)), "id long, text string")
    first, second = sorted(textklas.spark.tag(frame, "entitas", "text").collect())
    assert (first.PER, first.ORG, first.LOC) == ("Joko Widodo", None, "Medan")
    assert [span[:4] for span in first.entities] == [
        (6, 17, "Joko Widodo", "PER"),
        (26, 31, "Medan", "LOC"),
    ]
    assert second[2:] == (None, None, None, [])
