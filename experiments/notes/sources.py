"""The texts of the public sources, by id, from the folders that their makers publish."""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from disco_ner import DiscoError

Texts = Iterator[tuple[str, str]]

_MTS_PARTS = {
    "training": "TrainingSet",
    "validation": "ValidationSet",
    "test1": "TestSet-1",
    "test2": "TestSet-2",
}
_MTS_HEADINGS = {
    "ALLERGY": "ALLERGIES",
    "CC": "CHIEF COMPLAINT",
    "EDCOURSE": "EMERGENCY DEPARTMENT COURSE",
    "EXAM": "PHYSICAL EXAMINATION",
    "FAM/SOCHX": "FAMILY AND SOCIAL HISTORY",
    "GENHX": "HISTORY OF PRESENT ILLNESS",
    "GYNHX": "GYNECOLOGIC HISTORY",
    "LABS": "LABORATORY DATA",
    "OTHER_HISTORY": "OTHER HISTORY",
    "PASTMEDICALHX": "PAST MEDICAL HISTORY",
    "PASTSURGICAL": "PAST SURGICAL HISTORY",
    "ROS": "REVIEW OF SYSTEMS",
}


@dataclass(frozen=True)
class Source:
    """`folder` is its usual name in the folder of downloads, and `files` matches within it at any depth."""

    folder: str
    files: str
    address: str
    texts: Callable[[Path], Texts]

    def read(self, downloads: Path) -> dict[str, str]:
        if not (files := sorted((downloads / self.folder).rglob(self.files))):
            raise DiscoError(
                f"{downloads / self.folder} has no {self.files}. Put {self.address} there, "
                "or pass DOWNLOADS=DIR."
            )
        return {id: text for file in files for id, text in self.texts(file)}


def _rows(file: Path) -> Iterator[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        yield from csv.DictReader(stream)


def _mts_dialog(file: Path) -> Texts:
    """Each text is one section of a note, and gets its heading spelt out."""
    part = next(short for short, name in _MTS_PARTS.items() if name in file.name)
    for row in _rows(file):
        heading = _MTS_HEADINGS.get(row["section_header"], row["section_header"])
        yield f"{part}-{row['ID']}", f"{heading}: {row['section_text'].strip()}"


def _aci_bench(file: Path) -> Texts:
    return ((row["encounter_id"], row["note"].strip()) for row in _rows(file) if "note" in row)


def _primock57(file: Path) -> Texts:
    yield file.stem, json.loads(file.read_bytes())["note"].strip()


def _maccrobat(file: Path) -> Texts:
    yield file.stem, file.read_bytes().decode()


def _codiesp(file: Path) -> Texts:
    yield file.stem, file.read_bytes().decode().strip()


def _negex(file: Path) -> Texts:
    """A sentence's id is its line's number."""
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        yield str(number), line.split("\t")[3].strip()


SOURCES: Mapping[str, Source] = {
    "mts-dialog": Source("MTS-Dialog", "Main-Dataset/*.csv", "github.com/abachaa/MTS-Dialog", _mts_dialog),
    "aci-bench": Source("aci-bench", "challenge_data/*.csv", "github.com/wyim/aci-bench", _aci_bench),
    "primock57": Source("primock57", "notes/*.json", "github.com/babylonhealth/primock57", _primock57),
    "maccrobat": Source("maccrobat", "*.txt", "MACCROBAT (doi 10.6084/m9.figshare.9764942)", _maccrobat),
    "codiesp": Source(
        "codiesp", "train/text_files_en/*.txt", "github.com/guilopgar/CLEF-2020-CodiEsp", _codiesp
    ),
    "negex": Source(
        "negex", "genConText/rsAnnotations-1-120-random.txt", "github.com/chapmanbe/negex", _negex
    ),
}
