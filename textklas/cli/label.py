"""The commands for labelling texts by hand."""

import logging
import re
from pathlib import Path
from subprocess import list2cmdline
from typing import Annotated

from typer import Argument, Option

from textklas.cli.display import shortened, show, show_json, show_table
from textklas.cli.options import (
    Data,
    Json,
    Reading,
    check_outputs,
    grouped_options,
    label_model,
    refuse_unused,
)
from textklas.cli.serve import Host, Token
from textklas.errors import ConfigError, DataError

_KEYWORD_TEXTS, _MOST_DISPUTES = 5_000, 20
log = logging.getLogger("textklas")


@grouped_options
def label(
    data: Data,
    *,
    output: Annotated[Path, Option("-o", "--output", help="The .csv file of your answers.")],
    classes: Annotated[
        list[str] | None, Option(help='Such as "harga,layanan,lainnya". The page can add more.')
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Begin with this model and its classes.")
    ] = None,
    keywords: Annotated[
        Path | None, Option(help="Begin with this file's classes, and a few words for each.")
    ] = None,
    sample: Annotated[
        int | None,
        Option(min=1, help="Ask this many random texts, the same for everyone, with no hints."),
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Default: 8001, or else a free one.")
    ] = None,
    host: Host = "127.0.0.1",
    token: Token = None,
    browser: Annotated[
        bool | None, Option("--open/--no-open", help="Open the page. Default: from a terminal.")
    ] = None,
    reading: Reading,
) -> None:
    """Label texts on a local page. Run the same command again to go on.

    Example: textklas label keluhan.csv -o label.csv --classes "harga,layanan,lainnya"
    """
    from textklas.labelling.background import working
    from textklas.labelling.desk import Desk
    from textklas.labelling.learning import Learner
    from textklas.labelling.questions import Questions, read_unlabelled
    from textklas.serve.labelling import create_labelling_app, listen_for_labels, run_labelling
    from textklas.serve.server import check_access
    from textklas.training.keywords import checked_keywords
    from textklas.training.starting import check_start, match_labels
    from textklas.wordlists import read_word_groups

    if output.suffix.lower() != ".csv":
        raise DataError(f"Cannot write the answers to {output}. End the name with .csv.")
    check_outputs([*data, *map(str, filter(None, [start, keywords]))], output)
    check_access(host, token)
    names = [name for each in classes or () for name in re.split("[,;]", each) if name.strip()]
    if start:
        refuse_unused("with --from", keywords=keywords)
    model = label_model(start) if start else None
    words = checked_keywords(read_word_groups(keywords)) if keywords else {}
    names = [*words, *names]
    if model:
        check_start(model)
        match_labels(names, model.classes_.tolist())
        names = names or list(map(str, model.classes_))
    texts, given, used = read_unlabelled(reading.source(data, model))
    questions = Questions(texts, sample)
    del texts  # The questions have a copy, and the page may stay open for hours.
    # A model that does not fold can only suggest labels.
    origin = ["--from", start] if start and model and model.scorer.folded else []
    train = list2cmdline(["textklas", "train", str(output), *origin])  # Suits every shell.
    with listen_for_labels(host, port) as listener:
        desk = Desk(questions, output, names or used)
        if not sample:
            desk.adopt(given)
        if earlier := len(desk.journal.current):
            log.info("Going on from %s answers, kept in %s.", f"{earlier:,}", desk.journal.path)
        with working(desk, Learner(model, words, questions.unreserved(_KEYWORD_TEXTS))):
            run_labelling(create_labelling_app(desk, token, train), listener, host, browser)
    if desk.problem:
        raise DataError(f"{desk.problem} No answer is lost: run the same command again.")
    log.info("Saved %s. Next: %s", output, train)


@grouped_options
def agree(
    files: Annotated[list[str], Argument(metavar="FILES...", help="A labelled file a person.")],
    *,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Merge the labels into this file.")
    ] = None,
    as_json: Json = False,
    reading: Reading,
) -> None:
    """Measure how far people's labels agree (kappa), list the disputes, and merge the rest.

    Example: textklas agree pertama.csv kedua.csv -o gabungan.csv
    """
    from textklas.data.dataset import Dataset, load_dataset
    from textklas.labelling.agreement import agreement, gather, write_merged
    from textklas.labelling.sheet import label_cell
    from textklas.tables import expand_paths, names

    paths = list(map(Path, expand_paths(files)))
    if len({path.resolve() for path in paths}) < max(len(paths), 2):
        raise ConfigError("Give two or more different files, one for each person.")
    check_outputs(files, output)
    if output and output.exists():
        raise DataError(f"{output} exists, and may hold disputes that you settled. Rename it.")
    datasets: list[Dataset] = []
    for path in paths:
        known = [name for each in datasets for name in each.examples.classes]
        datasets.append(load_dataset(reading.source([str(path)]), known))
    rows, people = gather(datasets), names.distinct(path.stem for path in paths)
    result = agreement(rows)
    if output:
        write_merged(output, rows, people)
    if as_json:
        return show_json({"people": people, **result})
    value = "undefined, as all answers are alike" if result["kappa"] is None else "{kappa:.3f}"
    show(
        ("Kappa ({method}): " + value).format(**result),
        "All agree on {unanimous:,} of the {texts:,} texts that all labelled.".format(**result),
    )
    if result["not_shared"]:
        show(f"Not counted: {result['not_shared']:,} texts that only some labelled.")
    show("")
    show_table(["class", "kappa"], result["classes"].items())
    if disputed := result["disputed"]:
        shown = disputed[: _MOST_DISPUTES if output else None]
        show("", f"Disputed ({len(shown):,} of {len(disputed):,})", "")
        lines = ([*map(label_cell, row["labels"]), shortened(row["text"])] for row in shown)
        show_table([*people, "text"], lines)
    if output:
        show("", f"Saved {output}." + " Fill in the empty labels at its top." * bool(disputed))
    return None
