from dataclasses import replace

from bip3d.config.loading import load_settings
from bip3d.demo.phases import plan_phases


def test_grounding_first_trains_a_detector_on_the_same_data():
    settings = load_settings(None, ["task=grounding", "train.steps=11", "data.detection_share=0.5"])
    first, second = plan_phases(settings, replace(settings.data, train="a", val="b"), "run")
    detector = first.settings
    detector.check()
    assert (detector.task, detector.train.steps, detector.data.train) == ("detection", 5, "a")
    assert (detector.loss, detector.model) == (load_settings().loss, load_settings().model)
    assert (first.start_model, second.start_model) == (None, f"{first.output}/model")
    assert (second.settings, second.output) == (settings, "run")


def test_any_other_run_has_one_phase(model):
    for words in ([], ["task=grounding", f"init.model={model}"], ["task=grounding", "preset=swin_tiny"]):
        settings = load_settings(None, words)
        (phase,) = plan_phases(settings, settings.data, "run")
        assert (phase.settings, phase.output, phase.start_model) == (settings, "run", settings.init.model)
