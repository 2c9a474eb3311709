import os
import shutil
import sys

import pytest

from disco_ner import DiscoError, Linker, Pipeline, read
from disco_ner.integrations.spark import add_entities
from tests.samples import with_concepts

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")


def test_two_workers_give_what_predict_gives(recognizer, model, notes, tmp_path, monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    linker = Linker.from_terminology(with_concepts(notes))
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    with builder.config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1").getOrCreate() as spark:
        rows = [(note.id, note.text) for note in notes[:20]] + [("null", None), ("empty", "")]
        frame = spark.createDataFrame(rows, "id string, note string")
        with pytest.raises(DiscoError, match="one of: id, note"):
            add_entities(frame, model)
        add_entities(frame, model, text_column="note", linker=linker).write.parquet(str(tmp_path / "out"))
    assert len(list(tmp_path.glob("out/*.parquet"))) == 2
    found = {document.id: document for document in read(tmp_path / "out")}
    assert (found.pop("null").annotated, found.pop("empty").annotated) == (False, True)
    for expected in Pipeline(recognizer, linker).pipe(notes[:20]):
        entities = found[expected.id].entities
        assert [(e.key, e.concepts) for e in entities] == [(e.key, e.concepts) for e in expected.entities]
        assert [e.score for e in entities] == pytest.approx([e.score for e in expected.entities], abs=2e-4)
