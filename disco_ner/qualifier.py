"""The public `Qualifier`, which gives attributes to entities that are already found."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self
from zlib import crc32

from disco_ner.core import DiscoError, Document, Entity, Judgement, counted, log
from disco_ner.corpus.attributes import Value
from disco_ner.corpus.subsets import in_groups
from disco_ner.models.devices import pick_device
from disco_ner.models.judge import Judge
from disco_ner.step import CHARACTERS_AT_ONCE, Step
from disco_ner.storage.folder import load_judge
from disco_ner.storage.judge_file import judge_bytes
from disco_ner.text.contexts import WINDOW, contexts, mentions_of
from disco_ner.text.layout import Layout


class Qualifier(Step):
    """Says of each entity whether it is denied, doubted, a relative's and so on, whatever tool found it.

    `pipe` takes documents, and replaces those attributes of their entities that the model gives.
    """

    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    @classmethod
    def from_pretrained(cls, path: str | Path | None = None, *, device: str = "auto") -> Self:
        """The attributes of the model in a folder, or else of the starter model."""
        where = pick_device(device)
        if (judge := load_judge(path)) is None:
            raise DiscoError(
                f"{path}: this model gives no attributes. Use the starter's, or train on entities that "
                "have some."
            )
        return cls(judge.to(where))

    @property
    def attributes(self) -> Mapping[str, tuple[Value, ...]]:
        """Each attribute that it gives, with its values."""
        return {a.name: tuple(v for v in a.values if v is not None) for a in self._judge.attributes}

    def _annotate(self, documents: Iterator[Document], tally: Counter[str]) -> Iterator[Document]:
        for group in in_groups(documents, CHARACTERS_AT_ONCE[self._judge.device.type]):
            layouts = [Layout(document, WINDOW) for document in group if document.entities]
            judgements = iter(
                self._judge.judge([c for one in layouts for c in contexts(one, mentions_of(one))])
            )
            for document in group:
                entities = [self._judged(entity, next(judgements), tally) for entity in document.entities]
                tally.update({"to qualify": 1, "qualified": len(entities)})
                yield document._with(entities, annotated=document.annotated)

    def _judged(self, entity: Entity, judgement: Judgement, tally: Counter[str]) -> Entity:
        (values, probabilities), own = judgement, [attribute.name for attribute in self._judge.attributes]
        tally["overruled"] += sum(
            entity.attributes[n] != values.get(n) for n in own if n in entity.attributes
        )
        attributes, chances = (
            {**{name: value for name, value in old.items() if name not in own}, **new}
            for old, new in ((entity.attributes, values), (entity.attribute_probabilities, probabilities))
        )
        return entity._with(attributes=attributes, attribute_probabilities=chances)

    def _report(self, tally: Counter[str]) -> None:
        if tally["to qualify"] and not tally["qualified"]:
            log.info("There were no entities to qualify. disco-ner predict finds them.")
        if tally["overruled"]:
            log.warning(
                "The model changed %s that the entities already had.",
                counted(tally["overruled"], "attribute"),
            )

    def _identity(self) -> Mapping[str, object]:
        return {"qualifier": crc32(judge_bytes(self._judge))}

    def _on_gpu(self) -> bool:
        return self._judge.device.type != "cpu"
