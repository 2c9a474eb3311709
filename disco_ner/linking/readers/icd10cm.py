"""ICD-10-CM as the CDC publishes it: the tabular list in XML, the order file, and the codes file."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from disco_ner.core import DiscoError
from disco_ner.io import xml
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source, split_lines
from disco_ner.linking.icd import CODE, dotted
from disco_ner.linking.terminology import Terminology

_CODE = r"(?P<code>[A-Z][\dA][\dA-Z]{1,5})"
_LINES = {
    "order": re.compile(rf"\d{{5}} {_CODE} +(?P<billable>[01]) .{{60}} (?P<name>\S.*)"),
    "codes": re.compile(rf"(?=.{{7}} \S){_CODE} +(?P<name>[^\t]+)"),
}
_YEAR = re.compile(r"20\d\d")
_OPTIONAL = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])")
_NOS = re.compile(r",? NOS\b")
_RANGE = re.compile(r"\((\w{3}-\w{3})\)\s*$")


def kind(source: Source) -> str | None:
    if source.suffix == ".xml":
        return "tabular" if "<ICD10CM.tabular" in source.head() else None
    lines = split_lines(source.head().strip())[:2] if source.suffix in (".txt", "") else [""]
    return next((name for name, line in _LINES.items() if all(map(line.fullmatch, lines))), None)


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    """One download holds the same codes in several files, whose names add up."""
    for source in sources:
        if (own := kind(source)) == "tabular":
            _read_tabular(source, terminology, notices)
            continue
        year = _YEAR.search(source.path.name)
        release = {"release": year[0]} if year else {}
        details = {flag: {**release, "billable": flag == "1"} for flag in "01"}
        for place, line in source.lines(notices):
            if not (match := _LINES[str(own)].fullmatch(line.rstrip())):
                raise DiscoError(f"{place}: this is not a line of ICD-10-CM's {own} file. Download it again.")
            concept = terminology.concept(code := dotted(match["code"]))
            concept.add_name(match["name"], preferred=True)
            concept.code, concept.details = code, details[match.groupdict().get("billable", "1")]


def _read_tabular(source: Source, terminology: Terminology, notices: Notices) -> None:
    root = xml.parse(source, notices)
    release = {"release": version} if (version := root.findtext("version", "").strip()) else {}
    details = {flag: {**release, "billable": flag} for flag in (False, True)}

    def add(diagnosis: Element, groups: Sequence[str], needs_seventh: bool) -> None:
        code, title = (diagnosis.findtext(tag, "").strip() for tag in ("name", "desc"))
        if not CODE.fullmatch(code) or not title:
            raise DiscoError(
                f"{diagnosis.get(xml.PLACE)}: a <diag> needs a code as its <name>, and a <desc>."
            )
        needs_seventh = needs_seventh or diagnosis.find("sevenChrDef") is not None
        children = diagnosis.findall("diag")
        if diagnosis.get("placeholder") != "true":
            concept = terminology.concept(code := dotted(code))
            concept.add_name(title, preferred=True)
            notes = (*diagnosis.iterfind("inclusionTerm/note"), *diagnosis.iterfind("includes/note"))
            # Words in brackets may be there or not, and "NOS" only says that nothing more is specified.
            for name in (title, *(note.text or "" for note in notes)):
                for form in (name, _OPTIONAL.sub("", name)):
                    concept.add_name("" if (form := _NOS.sub("", form)) in concept.names else form)
            concept.add_parents(groups)
            concept.code, concept.details = code, details[not children and not needs_seventh]
        for child in children:
            add(child, (), needs_seventh)

    for chapter in root.iter("chapter"):
        for section in chapter.iter("section"):
            for category in section.findall("diag"):
                groups = [section.get("id", ""), *_RANGE.findall(chapter.findtext("desc", ""))]
                add(category, [group for group in groups if "-" in group], False)
