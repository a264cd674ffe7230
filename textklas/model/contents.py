"""What a model is made of, to and from the header and parts of its file."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from textklas.classifiers import classifier_type
from textklas.classifiers.base import Classifier, Layout
from textklas.config import Config, make_config
from textklas.features import block_type
from textklas.features.base import Block, columns_of
from textklas.model.migration import LATER_SETTINGS, from_format_1
from textklas.parts import Parts, checked, nested, under
from textklas.tasks import TASKS
from textklas.tasks.calibration import Calibration
from textklas.text.chain import VERSION, Chain


class _Header(msgspec.Struct):
    classes: list[str | bool | int | float]
    chain: dict[str, int]
    blocks: list[str]
    task: dict[str, Any]
    config: dict[str, Any]
    info: dict[str, Any]


class Contents(NamedTuple):
    """A text chain, feature blocks, and a classifier for a task, with its calibration and classes.

    `common_words` are prepared when the model is loaded. `info` records how it was trained.
    """

    chain: Chain
    blocks: Mapping[str, Block]
    classifier: Classifier
    calibration: Calibration
    classes: list[Any]
    common_words: str
    info: dict[str, Any]

    def saved(self) -> tuple[dict[str, Any], Parts]:
        header = _Header(
            self.classes,
            {"version": self.chain.version},
            list(self.blocks),
            self.classifier.task.describe(),
            msgspec.to_builtins(self.chain.config),
            self.info,
        )
        groups = {
            "chain": self.chain.parts(),
            "lexicon": {"common": self.common_words},
            "blocks": nested({name: block.parts for name, block in self.blocks.items()}),
            "classifier": self.classifier.parts,
            "task": self.calibration._asdict(),
        }
        return msgspec.structs.asdict(header), nested(groups)

    @classmethod
    def from_saved(cls, saved: dict[str, Any], parts: Parts) -> Self:
        if saved["format"] == 1:
            saved, parts = from_format_1(saved, parts)
        header = msgspec.convert(saved, _Header)
        chain, classes = saved_chain(saved, parts), len(header.classes)
        config = chain.config
        blocks = {
            name: block_type(name)(chain, under(f"blocks/{name}/", parts)) for name in header.blocks
        }
        layout = Layout(columns_of(blocks), classes, TASKS[header.task.pop("name")](**header.task))
        classifier = classifier_type(config)(config, under("classifier/", parts), layout)
        scales, offsets = (
            checked(parts[f"task/{name}"], np.floating, classes) for name in Calibration._fields
        )
        calibration, common = Calibration(scales, offsets), parts["lexicon/common"]
        return cls(chain, blocks, classifier, calibration, header.classes, common, header.info)


def saved_chain(header: Mapping[str, Any], parts: Parts) -> Chain:
    settings, version = LATER_SETTINGS | header["config"], header["chain"]["version"]
    if missing := [key for key in Config.__struct_fields__ if key not in settings]:
        raise ValueError(f"it lacks the setting {missing[0]}")
    if version not in range(1, VERSION + 1):
        raise ValueError("its text chain is of a later textklas")
    return Chain.from_parts(make_config(settings), under("chain/", parts), version)
