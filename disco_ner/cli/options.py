"""The options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from disco_ner.core.corpus import Unannotated
from disco_ner.formats import names

CORPUS_HELP = "A file, a folder, an archive, or - for standard input."

Corpus = Annotated[str, Argument(help=CORPUS_HELP, show_default=False)]
From = Annotated[
    str | None,
    Option("--from", help=f"The input format, if not detected: {names.READ}."),
]
To = Annotated[str | None, Option("--to", help=f"The output format: {names.WRITTEN}.")]
Output = Annotated[
    str | None,
    Option(
        "--output",
        "-o",
        help="A file, whose extension gives its format, or a new folder. Without it, standard output.",
    ),
]
Encoding = Annotated[str | None, Option(help="The encoding of the input files, if not detected.")]
Labels = Annotated[str | None, Option(help="A,B keeps only those labels; OLD=NEW renames one.")]
IfUnannotated = Annotated[
    Unannotated,
    Option("--unannotated", help="What to do with a document that has no annotation file or field."),
]
OnError = Annotated[
    Literal["stop", "skip"],
    Option(help="With skip, a bad document is listed and left out, and the exit status is 3."),
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Preset = Annotated[str | None, Option(help="The named settings to start from; see docs/settings.md.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
SetDecoding = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change how a model decodes, such as heuristic=all."),
]
GoldFrom = Annotated[str | None, Option("--from", help="The gold's format, if not detected.")]
Threshold = Annotated[
    float | None, Option(min=0, max=1, help="Keep entities with this score or more. The model has its own.")
]

Terminologies = Annotated[
    list[Path] | None,
    Option(
        "--terminology",
        help="A table, OBO, UMLS, SNOMED CT or a corpus with concepts (repeatable); or a saved linker.",
    ),
]
Mapping = Annotated[
    Path | None,
    Option(help="A list of ids, or pairs of ids, to fold concepts into."),
]
TopK = Annotated[
    int | None,
    Option(min=1, help="How many concepts to give a mention; 1 unless set."),
]
LINK_THRESHOLD_HELP = "Give no concept that scores less; 0.3 unless set."
LinkThreshold = Annotated[float | None, Option(min=0, max=1, help=LINK_THRESHOLD_HELP)]
Types = Annotated[
    list[str] | None,
    Option(metavar="A,B", help="Only concepts of these semantic types."),
]
Split = Annotated[
    bool,
    Option(
        "--split",
        help="Link the parts of a mention such as 'hip and knee pain' one by one.",
    ),
]
TextColumn = Annotated[
    str | None, Option(help="The column of a table that holds the notes, if not detected.")
]
IdColumn = Annotated[str | None, Option(help="The column of a table that holds the ids, if not detected.")]
