"""The commands for labelling texts by hand."""

import logging
import re
from pathlib import Path
from subprocess import list2cmdline
from typing import Annotated

from typer import Argument, Option

from textklas.cli import options
from textklas.cli.display import shortened, show, show_json, show_table
from textklas.cli.serve import Host, Token
from textklas.errors import ConfigError, DataError

_MOST_DISPUTES = 20


@options.grouped_options
def label(
    data: options.Data,
    *,
    output: Annotated[Path, Option("-o", "--output", help="The .csv file of your answers.")],
    classes: Annotated[
        list[str] | None, Option(help='Such as "harga,layanan,lainnya". The page can add more.')
    ] = None,
    start: options.Start = None,
    keywords: Annotated[
        Path | None, Option(help="Begin with this file's classes, and a few words for each.")
    ] = None,
    sample: Annotated[
        int | None, Option(min=1, help="Ask so many random texts, the same for everyone.")
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Default: 8001, or else a free one.")
    ] = None,
    host: Host = "127.0.0.1",
    token: Token = None,
    browser: Annotated[
        bool | None, Option("--open/--no-open", help="Open the page. Default: from a terminal.")
    ] = None,
    reading: options.Reading,
) -> None:
    """Label texts on a local page. Run the same command again to go on.

    Example: textklas label keluhan.csv -o label.csv --classes "harga,layanan,lainnya"
    """
    from textklas.labelling.background import working
    from textklas.labelling.desk import Desk
    from textklas.labelling.learning import Learner
    from textklas.serve import labelling, server

    if output.suffix.lower() != ".csv":
        raise DataError(f"Cannot write the answers to {output}. End the name with .csv.")
    options.check_outputs([*data, start, keywords], output)
    server.check_access(host, token)
    if start:
        options.refuse_unused("with --from", keywords=keywords)
    learner = Learner.beginning_with(start, keywords)
    typed = [name for each in classes or () for name in re.split("[,;]", each) if name.strip()]
    # A model that does not fold can only suggest labels.
    origin = ["--from", str(start)] if learner.start and learner.start.scorer.folded else []
    train = list2cmdline(["textklas", "train", str(output), *origin])  # Suits every shell.
    source, offered = reading.source(data, learner.start), learner.classes(typed)
    with labelling.listen_for_labels(host, port) as listener:
        desk = Desk.open(source, output, offered, sample)
        with working(desk, learner):
            app = labelling.create_labelling_app(desk, token, train)
            labelling.run_labelling(app, listener, host, browser)
    if desk.problem:
        raise DataError(f"{desk.problem} No answer is lost: run the same command again.")
    logging.getLogger("textklas").info("Saved %s. Next: %s", output, train)


@options.grouped_options
def agree(
    files: Annotated[list[str], Argument(metavar="FILES", help="A labelled file a person.")],
    *,
    output: Annotated[
        Path | None, Option("-o", "--output", help="Merge the labels into this file.")
    ] = None,
    as_json: options.Json = False,
    reading: options.Reading,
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
    options.check_outputs(files, output)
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
        show_json({"people": people, **result})
        return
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
