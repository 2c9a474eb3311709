"""XML as a tree whose elements know their lines."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from disco_ner.core import DiscoError, limits
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

PLACE = "{disco-ner}place"
"""The attribute under which each element holds its `file:line`."""


def parse(source: Source, notices: Notices) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        place, depth = f"{source}:{parser.CurrentLineNumber}", depth + 1
        if depth > limits.NESTING:
            raise DiscoError(f"{place}: elements may nest {limits.NESTING} deep. Flatten these.")
        builder.start(tag, {**attributes, PLACE: place})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:
        raise DiscoError(f"{source}:{parser.CurrentLineNumber}: XML entities are not expanded. Remove them.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    parser.SkippedEntityHandler = refuse  # an entity from an unread DTD would vanish, and shift offsets
    try:
        parser.Parse(source.text(notices), True)
    except expat.ExpatError as error:
        raise DiscoError(
            f"{source}:{error.lineno}: broken XML ({expat.ErrorString(error.code)}). Repair the file."
        ) from None
    return builder.close()


def attribute(element: Element, name: str) -> str:
    if not (value := element.get(name, "").strip()):
        raise DiscoError(f"{element.get(PLACE)}: <{element.tag}> has no {name} attribute. Add it.")
    return value


def numbers(element: Element, name: str) -> list[int]:
    """An attribute that holds whole numbers with commas between them."""
    try:
        return [int(number) for number in attribute(element, name).split(",")]
    except ValueError:
        raise DiscoError(f"{element.get(PLACE)}: {name} must hold whole numbers. Correct it.") from None
