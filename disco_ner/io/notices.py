"""What a reader repaired or a writer could not hold, gathered so that a corpus warns once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from disco_ner.core import DiscoError, log
from disco_ner.core.errors import LimitError

_PLACES_SHOWN = 3


class Notices:
    """Counts each kind of repair or loss, with its first few places, and reports them all in one warning."""

    def __init__(self, on_error: Callable[[DiscoError], object] | None = None) -> None:
        self._on_error = on_error
        self._counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = defaultdict(list)
        self._latest: dict[str, str] = {}

    def add(self, kind: str, place: object, count: int = 1) -> None:
        """Note `count` things of a kind, which is a plural phrase such as "empty annotation files"."""
        if count:
            self._counts[kind] += count
            if len(self._places[kind]) <= _PLACES_SHOWN and str(place) not in self._places[kind]:
                self._places[kind].append(str(place))

    def add_once(self, kind: str, place: object) -> None:
        """As `add`, but a file that is opened several times in a row counts once."""
        self.add(kind, place, self._latest.get(kind) != str(place))
        self._latest[kind] = str(place)

    @contextmanager
    def one_document(self, place: object) -> Iterator[None]:
        """Wrap the work on one document, so that with `on_error` a bad one is reported and skipped."""
        try:
            yield
        except DiscoError as error:
            if isinstance(error, LimitError):  # a document does not know its file
                error = DiscoError(f"{place}: {error}")
            if self._on_error is None:
                raise error from None
            self._on_error(error)

    def refuse(self, message: str) -> None:
        """Fail on one document, or with `on_error` report it. The caller then leaves it out."""
        with self.one_document(""):
            raise DiscoError(message)

    def report(self, title: str) -> None:
        lines = []
        for kind, count in self._counts.items():
            places = self._places[kind]
            more = ", ..." if len(places) > _PLACES_SHOWN else ""
            lines.append(f"  {kind}: {count:,} ({', '.join(places[:_PLACES_SHOWN])}{more})")
        if lines:
            log.warning("%s:\n%s", title, "\n".join(lines))
