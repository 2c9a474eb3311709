"""Finding out what kind of terminology a path holds, and reading it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from disco_ner.core import DiscoError, Document, counted, each_document, log, some_of
from disco_ner.formats.reading import annotated_format, read
from disco_ner.io import workbooks
from disco_ner.io.finding import sources_in
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.linking.readers import obo, rf2, table, umls
from disco_ner.linking.terminology import Terminology

Origin = str | PathLike[str] | Iterable[Document]
"""A terminology's file, folder or archive, or an annotated corpus as a path or as documents."""


def load_terminology(
    origins: Sequence[Origin], mapping: str | Path | None = None, encoding: str | None = None
) -> tuple[Terminology, dict[str, str]]:
    """All the origins as one terminology, folded by the mapping; and what each folded id became."""
    if not isinstance(mapping, str | Path | None):
        raise DiscoError("mapping is the path of a file. Write the pairs of ids in one.")
    terminology = Terminology()
    direct = _read_mapping(Path(mapping), encoding) if mapping else {}
    for origin in origins:
        if isinstance(origin, list | tuple) and any(isinstance(item, str | PathLike) for item in origin):
            raise DiscoError("Pass each path as an argument of its own, not in a list.")
        if isinstance(origin, str | PathLike):
            _add_path(terminology, Path(origin), encoding)
        else:
            _add_corpus(terminology, each_document(origin), "the documents")
    folds = terminology.folding(direct) if direct else {}
    if direct and terminology.concepts and not folds.keys() & terminology.concepts.keys():
        raise DiscoError(
            f"{mapping}: none of its ids is in the terminology. Check that both spell ids alike."
        )
    if origins:
        log.info("The terminology has %s.", counted(len(terminology.concepts), "concept"))
        if absent := sorted({*direct, *direct.values()} - terminology.concepts.keys()):
            log.warning("%s: the terminology lacks the ids %s.", mapping, some_of(absent))
    elif direct and all(id == target for id, target in direct.items()):
        raise DiscoError(
            f"{mapping}: a list of ids folds concepts through their parents. Add the --terminology."
        )
    if folds and origins:
        terminology = terminology.folded(folds)
    if several := sum(count for (_, ids), count in terminology.mentions.items() if len(ids) > 1):
        log.info("Not taken as names: %s with several concepts.", counted(several, "mention"))
    return terminology, folds


def _read_mapping(path: Path, encoding: str | None) -> dict[str, str]:
    sources, notices = sources_in(path, encoding), Notices()
    if len(sources) != 1:
        raise DiscoError(f"{path}: a mapping is one file. Name it.")
    mapping = table.read_mapping(sources[0], notices)
    notices.report(f"While reading {path}")
    return mapping


def _add_corpus(terminology: Terminology, documents: Iterable[Document], name: object) -> None:
    if not terminology.add_mentions(documents):
        raise DiscoError(
            f"No entity in {name} has a concept. Give a corpus whose entities have concepts, or a "
            "terminology: a table of ids and names, OBO, UMLS or SNOMED CT."
        )


def _add_path(terminology: Terminology, path: Path, encoding: str | None) -> None:
    sources, notices = sources_in(path, encoding), Notices()
    for release in (umls, rf2):
        if any(release.kind(source) for source in sources):
            # Releases and ontologies are always UTF-8, whatever the user's own files are.
            files = [
                replace(s, encoding=None) for s in (*sources, *_beside(path, sources)) if release.kind(s)
            ]
            if release.NAMES not in map(release.kind, files):
                raise DiscoError(
                    f"{path}: the {release.NAMES} file is not here. Name the folder that has it."
                )
            release.read(files, terminology, notices)
            break
    else:
        if not any(source.suffix in workbooks.SUFFIXES for source in sources[:1]) and annotated_format(
            path, sources
        ):
            _add_corpus(terminology, read(path, encoding=encoding), path)
            return
        ontologies = [source for source in sources if source.suffix == ".obo"]
        tables = [source for source in sources if source.suffix in (*table.SUFFIXES, "")]
        # In a folder, .txt files are as likely to be notes or a readme.
        tables = [source for source in tables if len(sources) == 1 or source.suffix not in (".txt", "")]
        if not ontologies and not tables:
            raise DiscoError(
                f"{path}: this is not a terminology. Give an unpacked .tsv, .csv or .xlsx table of ids and "
                "names, an .obo "
                "file, a folder of UMLS or SNOMED CT, or a corpus whose entities have concepts."
            )
        for source in set(sources) - {*ontologies, *tables}:
            notices.add("files that are not a terminology, skipped", source)
        obo.read([replace(source, encoding=None) for source in ontologies], terminology, notices)
        table.read(tables, terminology, notices)
    notices.report(f"While reading {path}")


def _beside(path: Path, sources: Sequence[Source]) -> list[Source]:
    """The other kinds of file of a release that was named by one of its files."""
    if [source.name for source in sources] != [str(path)]:
        return []
    files = (
        f for f in sorted(path.parent.iterdir()) if f.is_file() and f.suffix.lower() == path.suffix.lower()
    )
    near = [source for file in files for source in sources_in(file)]
    return [s for s in near if (umls.kind(s), rf2.kind(s)) != (umls.kind(sources[0]), rf2.kind(sources[0]))]
