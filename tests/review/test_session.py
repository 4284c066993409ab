import json

import pytest

from bip3d.errors import Bip3dError
from bip3d.review.session import open_session
from data_shards.errors import DataError
from data_shards.options import Options
from tests.helpers import write_scans


@pytest.fixture
def review(capture, tmp_path):
    def review(score=0.5, out="review"):
        rows = [{"label": "bed", "score": score, "box": [1200, -35, 870, 1, 2, 1, 0.3, 0.2, 0.1], "labelled_by": "owl"}]
        (tmp_path / "predictions.json").write_text(json.dumps({f"capture/{capture.name}": rows}))
        return open_session(str(capture), [tmp_path / "predictions.json"], tmp_path / out, Options())

    return review


def test_a_change_that_comes_twice_or_late_does_nothing_and_a_bad_one_stores_nothing(review, tmp_path):
    with review() as session:
        session.scenery(0)
        (item,) = session.items(0)
        for sequence, label in ((2, "sofa"), (1, "chair"), (2, "sofa")):
            assert session.apply(0, "a", [item | {"state": "checked", "label": label, "sequence": sequence}]) == []
        assert session.apply(0, "b", [item | {"state": "deleted", "sequence": 9}]) == ["0"]
        good = item | {"id": "new", "state": "checked", "sequence": 3}
        for bad in ({"label": " "}, {"label": 3}, {"box": [0] * 9}, {"box": [float("nan")] * 9}, {"state": "proposed"}):
            with pytest.raises(DataError, match="the change is damaged"):
                session.apply(0, "a", [good, good | {"id": "bad"} | bad])
    with review() as session:
        (entry,) = session.scans[0].corrections.entries
    assert (entry.label, entry.state, entry.box) == ("sofa", "checked", entry.proposal["box"])


def test_corrections_are_never_mixed_with_other_predictions_or_files(review, tmp_path):
    with review():
        (file,) = (tmp_path / "review").glob("*.json")
    with pytest.raises(Bip3dError, match="corrects other boxes"), review(score=0.6):
        pass
    with pytest.raises(Bip3dError, match="is no review's folder"), review(out="."):
        pass
    file.write_bytes(file.read_bytes()[:50])
    with pytest.raises(DataError, match=f"{file.name} is damaged"), review():
        pass
    assert len(file.read_bytes()) == 50


def test_peoples_labels_are_not_reviewed_or_replaced(room, cli, tmp_path):
    shards = write_scans([room], tmp_path / "shards")
    (labels := tmp_path / "labels.json").write_text(json.dumps({room.id: []}))
    assert "has no model's boxes to review" in cli("review", shards, "--out", tmp_path / "review")[2]
    assert "never overwritten" in cli("shard", shards, tmp_path / "out", "--labels", labels)[2]
