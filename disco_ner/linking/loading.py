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
from disco_ner.linking import icd, ready
from disco_ner.linking.readers import icd10cm, obo, omop, rf2, table, umls
from disco_ner.linking.shorthand import senses
from disco_ner.linking.terminology import NO_CODE, Terminology

Origin = str | PathLike[str] | Iterable[Document]
"""A terminology's file, folder or archive, or an annotated corpus as a path or as documents."""


def load_terminology(
    origins: Sequence[Origin],
    mapping: str | Path | None = None,
    encoding: str | None = None,
    under: Sequence[str] = (),
) -> tuple[Terminology, dict[str, str]]:
    """All the origins as one terminology, folded by the mapping; and what each folded id became.

    With `under`, only those ids and the concepts below them are kept.
    """
    if not isinstance(mapping, str | Path | None):
        raise DiscoError("mapping is the path of a file. Write the pairs of ids in one.")
    terminology = Terminology()
    direct = _read_mapping(Path(mapping), encoding) if mapping else {}
    for origin in origins:
        if isinstance(origin, list | tuple) and any(isinstance(item, str | PathLike) for item in origin):
            raise DiscoError("Pass each path as an argument of its own, not in a list.")
        if isinstance(origin, str | PathLike):
            _add_path(terminology, ready.located(origin), encoding, quiet=bool(ready.ready_name(origin)))
        else:
            _add_corpus(terminology, each_document(origin), "the documents")
    _without_doubtful_abbreviations(terminology)
    icd.complete(terminology)
    if under:
        terminology.drop(terminology.concepts.keys() - terminology.branch(under))
    elif "hpo" in map(ready.ready_name, origins):  # "Right" and "Severe" are terms of HPO too
        terms = {id for id in terminology.concepts if id.startswith("HP:")}
        terminology.drop(terms - terminology.branch([ready.PHENOTYPIC_ABNORMALITY]))
    folds = terminology.folding(direct) if direct else {}
    if direct and terminology.concepts and not folds.keys() & terminology.concepts.keys():
        raise DiscoError(
            f"{mapping}: none of its ids is in the terminology. Check that both spell ids alike."
        )
    if origins:
        log.info("The terminology has %s.", counted(len(terminology.concepts.keys() - {NO_CODE}), "concept"))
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


def _without_doubtful_abbreviations(terminology: Terminology) -> None:
    """That HPO lists "CP" under cerebral palsy does not rule out chest pain. A user's own table does."""
    doubtful = {key for key, own in senses().items() if len(own) > 1}.difference(
        n for n, _ in terminology.tabled
    )
    for concept in terminology.concepts.values():
        concept.names[1:] = [name for name in concept.names[1:] if name not in doubtful]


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


def _add_path(terminology: Terminology, path: Path, encoding: str | None, *, quiet: bool) -> None:
    sources, notices = files_of(path, encoding), Notices()
    for release in (umls, rf2, omop):
        # Releases and ontologies are always UTF-8, whatever the user's own files are.
        if files := [replace(source, encoding=None) for source in sources if release.kind(source)]:
            if release.NAMES not in map(release.kind, files):
                raise DiscoError(
                    f"{path}: the {release.NAMES} file is not here. Name the folder that has it."
                )
            release.read(files, terminology, notices)
            break
    else:
        if files := list(filter(icd10cm.kind, sources)):
            icd10cm.read(files, terminology, notices)
            for source in set(sources) - set(files):
                notices.add("files beside ICD-10-CM's, skipped (name a table of your own apart)", source)
            notices.report(f"While reading {path}")
            return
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
                f"{path}: this is not a terminology. Give icd10cm, hpo, an unpacked .tsv, .csv or .xlsx "
                "table of ids and names, an .obo file, the files of ICD-10-CM, OMOP, UMLS or SNOMED CT, or a "
                "corpus whose entities have concepts."
            )
        for source in set(sources) - {*ontologies, *tables}:
            notices.add("files that are not a terminology, skipped", source)
        obo.read([replace(source, encoding=None) for source in ontologies], terminology, notices)
        table.read(tables, terminology, notices)
    if not quiet:
        notices.report(f"While reading {path}")


def files_of(path: Path, encoding: str | None = None) -> list[Source]:
    """The files at a path. A release that is named by one of its files has its other kinds of file too."""
    sources = sources_in(path, encoding)
    if [source.name for source in sources] == [str(path)]:
        for release in (umls, rf2, omop):
            if own := release.kind(sources[0]):
                files = (
                    f
                    for f in path.parent.iterdir()
                    if f.is_file() and f.suffix.lower() == path.suffix.lower()
                )
                near = (source for file in sorted(files) for source in sources_in(file))
                return sources + [source for source in near if release.kind(source) not in (None, own)]
    return sources
