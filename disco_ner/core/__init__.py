"""The data types and errors that every layer shares. Nothing here touches a file, process or screen."""

from disco_ner.core.attributes import assertion_of, remarks
from disco_ner.core.concepts import id_of, rank_of
from disco_ner.core.document import Document, Entity, Fragment, each_document, fragment_problem, quote
from disco_ner.core.errors import DiscoError, counted, import_extra, log, some_of
from disco_ner.core.sentence import Context, Judgement, Mention, Segment, Sentence, half_overlapping, reach
