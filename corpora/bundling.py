"""What the scripts that rebuild the bundled models share."""

from textklas.data.examples import Examples
from textklas.model.model import BUNDLED, Model
from textklas.training.evaluation import evaluate


def bundle(name: str, model: Model, probe: Model, unseen: Examples) -> None:
    """Save `model`, with the temperature of `probe`, a like model not fitted on `unseen`."""
    unseen = unseen.with_classes(probe.classes_.tolist())
    calibration = model.task.calibrate(probe.decision_function(unseen.texts), unseen.targets)
    model = Model(model.contents._replace(calibration=calibration))
    model.save(BUNDLED / f"{name}.tkl")


def report(what: str, model: Model, examples: Examples) -> None:
    scores = evaluate(model, examples).scores
    print(f"{what}: macro-F1 {scores['macro_f1']:.1%}, accuracy {scores['accuracy']:.1%}")
