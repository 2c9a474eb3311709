"""Write any documents out in the layouts of ShARe's downloads."""

import io
import tarfile
from dataclasses import replace

from disco_ner.formats.corpora import pipes
from experiments.share_release import DEV_REPORTS
from tests.samples import zipped

TRAIN_2014 = "2014ShAReCLEFeHealthTasks2_training_10Jan2014"
TEST_2014 = "ShAReCLEFeHealth2014Task2_test_default_values"


def as_reports(documents, first):
    """The first part starts with reports that each edition holds out as dev."""
    numbers = [name for names in DEV_REPORTS.values() for name in names.split()[:2]] if first == 0 else []
    numbers += [f"{90000 + first + n:05}-000001" for n in range(len(documents))]
    return [
        replace(
            document,
            id=f"{number}-ECHO_REPORT",
            entities=[
                replace(
                    entity,
                    label=pipes.LABEL,
                    concepts=[{"id": f"C{len(entity.text):07}"}][: entity.start % 3],
                )
                for entity in document.entities
            ],
        )
        for number, document in zip(numbers, documents, strict=False)
    ]


def texts(folder, reports, extension="txt"):
    return {f"{folder}/{report.id}.{extension}": report.text for report in reports}


def piped(folder, reports, line, extension, named="txt"):
    return {
        f"{folder}/{r.id}.{extension}": "".join(line(f"{r.id}.{named}", e) + "\n" for e in r.entities)
        for r in reports
    }


def knowtator(report):
    parts = []
    for n, entity in enumerate(report.entities):
        spans = "".join(f'<span start="{start}" end="{end}"/>' for start, end in entity.fragments)
        concept = entity.concepts[0]["id"] if entity.concepts else "CUI-less"
        parts.append(
            f'<annotation><mention id="m{n}"/>{spans}</annotation>\n<classMention id="m{n}">'
            f'<mentionClass id="{entity.label}"/><hasSlotMention id="s{n}"/></classMention>\n'
            f'<stringSlotMention id="s{n}"><stringSlotMentionValue value="{concept}"/></stringSlotMention>\n'
        )
    return f'<annotations textSource="{report.id}.txt">\n{"".join(parts)}</annotations>'


def clef_2013(train, test):
    return {
        "Task1TrainSetCorpus199.zip": texts("ALLREPORTS", train),
        "Task1TrainSetGOLD199knowtatorehost.zip": {
            f"ALLSAVED/{r.id}.txt.knowtator.xml": knowtator(r) for r in train
        },
        "Task1TestSetCorpus100.zip": texts("ALLREPORTS", test),
        "Task1Gold_SN2012.tar.bz2": piped("Gold_SN2012", test, pipes.double, "txt"),
    }


def clef_2014(train, test):
    gold = "2014ShAReCLEFeHealthTask2_training_pipedelimited"
    blanks = [replace(report, entities=report.entities[:1]) for report in test]
    return {
        f"{TRAIN_2014}.zip": texts(f"{TRAIN_2014}/2014ShAReCLEFeHealthTask2_training_corpus", train)
        | {f"{TRAIN_2014}/{gold}.zip": zipped(piped(gold, train, pipes.single, "pipe.txt"))},
        f"{TEST_2014}.zip": texts(f"{TEST_2014}_with_corpus/ShAReCLEFeHealth2104Task2_test_data_corpus", test)
        | piped(f"{TEST_2014}_with_corpus/templates", blanks, pipes.single, "pipe.txt"),
        "ShAReCLEFeHealth2014_test_data_gold.zip": piped(
            "ShAReCLEFeHealth2014_test_data_gold", test, pipes.single, "pipe.txt"
        ),
    }


def semeval(name, line, **parts):
    contents = {}
    for part, reports in parts.items():
        folder = f"{name}/data/{part}/discharge"
        contents |= texts(folder, reports, "text") | piped(folder, reports, line, "pipe", "text")
    return {f"{name}.zip": contents}


def packed(archives):
    return {name: zipped(c) if name.endswith(".zip") else _tarred(c) for name, c in archives.items()}


def unpacked(archives):
    return {path: content for contents in archives.values() for path, content in contents.items()}


def _tarred(contents):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:bz2") as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return stream.getvalue()
