"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from disco_ner.core.corpus import Unannotated

CORPUS_HELP = "A file, a folder, an archive, or - for standard input."

Corpus = Annotated[str, Argument(help=CORPUS_HELP, show_default=False)]
From = Annotated[
    str | None,
    Option("--from", help="The input format, if not detected: jsonl, brat, text, tac, inline, share, cadec."),
]
To = Annotated[str | None, Option("--to", help="The output format: jsonl, brat, share, share-single.")]
Output = Annotated[
    str | None,
    Option("--output", "-o", help="A .jsonl file or a new folder. Without it, standard output."),
]
Encoding = Annotated[str | None, Option(help="The encoding of the input files, if not detected.")]
Labels = Annotated[str | None, Option(help="A,B keeps only those labels; OLD=NEW renames one.")]
IfUnannotated = Annotated[
    Unannotated,
    Option("--unannotated", help="What to do with a document that has no annotation file or field."),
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
