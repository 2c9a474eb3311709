"""The options that several commands take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import update_wrapper
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import disco_ner
from disco_ner.corpus.subsets import Unannotated
from disco_ner.formats.catalogue import READERS, WRITERS

CORPUS_HELP = "A file, a folder, an archive, or - for standard input."

Corpus = Annotated[str, Argument(help=CORPUS_HELP, show_default=False)]
From = Annotated[
    str | None, Option("--from", help=f"The input format, if not detected: {', '.join(READERS)}.")
]
To = Annotated[str | None, Option("--to", help=f"The output format: {', '.join(WRITERS)}.")]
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
Jobs = Annotated[int | None, Option(min=1, help="How many processes to use; one for each core unless set.")]
Models = Annotated[
    list[Path] | None,
    Option("--model", help="A model folder; else the starter. Repeat it to average several models' scores."),
]
Borrowed = Annotated[
    Path | None, Option("--qualifier", help="A model folder, or starter, whose attributes the entities get.")
]
Threshold = Annotated[
    float | None, Option(min=0, max=1, help="Keep entities with this score or more. The model has its own.")
]

Terminologies = Annotated[
    list[Path] | None,
    Option(
        "--terminology",
        help="icd10cm, hpo, a table, OBO, OMOP, UMLS, SNOMED CT or a corpus with concepts (repeatable); "
        "or a saved linker.",
    ),
]
Mapping = Annotated[Path | None, Option(help="A list of ids, or pairs of ids, to fold concepts into.")]
TopK = Annotated[int | None, Option(min=1, help="How many concepts to give a mention; 1 unless set.")]
Under = Annotated[list[str] | None, Option(metavar="ID", help="Only this concept and those below it.")]
MinProbability = Annotated[
    float | None,
    Option(min=0, max=1, help="Give no concept that is less likely. The default favours precision."),
]
LINK_THRESHOLD_HELP = "Give no concept that scores less, in place of the default cut on probability."
LinkThreshold = Annotated[float | None, Option(min=0, max=1, help=LINK_THRESHOLD_HELP)]
Types = Annotated[list[str] | None, Option(metavar="A,B", help="Only concepts of these semantic types.")]
Split = Annotated[
    bool, Option("--split", help="Link the parts of a mention such as 'hip and knee pain' one by one.")
]


@dataclass(frozen=True)
class Reading:
    """The options of every command that reads notes. A command takes them as one parameter."""

    from_: From = None
    text_column: Annotated[str | None, Option(help="A table's column of notes, if not detected.")] = None
    id_column: Annotated[str | None, Option(help="A table's column of ids, if not detected.")] = None
    encoding: Encoding = None

    def read(self, path: str, **more: Any) -> Any:
        more |= {"text_column": self.text_column, "id_column": self.id_column}
        return disco_ner.read(path, self.from_, encoding=self.encoding, **more)


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Reading`, which it receives as its one parameter `reading`.

    Typer has no groups of options, so it is shown a signature with the options spread out.
    """
    own, added = signature(command).parameters, signature(Reading).parameters
    if "reading" not in own:
        return command

    def spread(**given: Any) -> None:
        command(reading=Reading(**{name: given.pop(name) for name in added}), **given)

    shown = {**own, **added}
    parameters = [one.replace(kind=one.KEYWORD_ONLY) for name, one in shown.items() if name != "reading"]
    vars(update_wrapper(spread, command, ("__name__", "__doc__")))["__signature__"] = Signature(parameters)
    return spread
