"""Predicting on a whole set of shards, for `evaluate` and `submit`: in this process, or divided over Ray actors."""

import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial

from tqdm import tqdm

import bip3d
from bip3d.errors import require
from bip3d.evaluation.results import Results
from bip3d.inference.base import BaseDetector
from bip3d.inference.dataset import EvaluationSet, predict_shards
from bip3d.inference.prompts import class_prompt
from bip3d.places import is_private
from bip3d.tuning import tune_process
from data_shards.shards.dataset import ShardDataset

_MOST_SCANS = 8  # of a task; an actor reads each one ahead, except the first
_LEAST_TASKS = 4  # for each actor, so that all end at about the same time


@dataclass(frozen=True)
class Subject:
    """What predicts, as `bip3d.load` takes it."""

    model: str | None
    detector: str | None
    device: str
    precision: str

    def load(self) -> BaseDetector:
        tune_process()
        return bip3d.load(self.model, detector=self.detector, device=self.device, precision=self.precision).detector


@dataclass(frozen=True)
class Questions:
    """What the user asked for. None leaves the choice to the detector."""

    shards: ShardDataset
    task: str | None = None
    descriptions: str | None = None
    classes: str | None = None  # names, with commas between them
    views: int | None = None


def predict_set(subject: Subject, questions: Questions, workers: int | None) -> tuple[Results, Results, list[str]]:
    """Return the predictions, the truth, and the classes that fine-tuning added to the model."""
    if not is_private() or (workers or 1) > 1:
        with redirect_stdout(sys.stderr):  # Ray reports lost nodes there, which would spoil --json.
            return _on_actors(subject, questions, workers)
    evaluation_set, new_classes = _settle(detector := subject.load(), questions)
    return *predict_shards(detector, evaluation_set), new_classes


def _settle(detector: BaseDetector, questions: Questions) -> tuple[EvaluationSet, list[str]]:
    descriptions = questions.descriptions or ("vg" if (questions.task or detector.task) == "grounding" else None)
    if descriptions is not None:
        detector.network("grounding")
        require(questions.classes is None, "--classes is for --task detection")
    classes = None if questions.classes is None else class_prompt(detector, questions.classes, None, True).phrases
    return EvaluationSet(questions.shards, descriptions, questions.views, classes), list(detector.new_classes)


def _on_actors(subject: Subject, questions: Questions, workers: int | None) -> tuple[Results, Results, list[str]]:
    """Only the actors load the model. The scans keep their order, because that decides between equal scores."""
    from bip3d.actors import ActorPool, for_any_folder

    questions.shards.require_distinct()
    subject = replace(subject, model=for_any_folder(subject.model), detector=for_any_folder(subject.detector))
    with ActorPool(subject.load, subject.device, workers, max(len(questions.shards), 1)) as pool:
        ((_, (evaluation_set, new_classes)),) = pool.map(_settle, [questions])
        numbers, parts = evaluation_set.numbers, {}
        count = min(max(len(numbers) // (_LEAST_TASKS * pool.size), 1), _MOST_SCANS)
        tasks = [numbers[start : start + count] for start in range(0, len(numbers), count)]
        title = "Grounding" if evaluation_set.descriptions else "Detecting"
        with tqdm(desc=title, total=len(numbers), unit="scan", mininterval=1) as progress:
            for place, part in pool.map(partial(_predict, evaluation_set), tasks):
                parts[place] = part
                progress.update(len(part))
    predictions, truth = zip(*(pair for place in sorted(parts) for pair in parts[place]), strict=True)
    return Results.concatenate(predictions), Results.concatenate(truth), new_classes


def _predict(asked: EvaluationSet, detector: BaseDetector, numbers: list[int]) -> list[tuple[Results, Results]]:
    scans = asked.predict(detector, numbers)
    return [(found.moved(scan.world_to_user), true.moved(scan.world_to_user)) for scan, found, true in scans]
