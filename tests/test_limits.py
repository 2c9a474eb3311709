"""Each limit is passed in a process of its own, with caps on its memory and time."""

import io
import subprocess
import sys
import tarfile
import zipfile
from contextlib import suppress

import pytest

from disco_ner import DiscoError, Document, read, write
from disco_ner.core import limits
from tests.samples import workbook, zipped


def _bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.txt", "w") as file,
    ):
        for _ in range(limits.ALWAYS_EXPANDED // 10**6 + 1):
            file.write(b" " * 10**6)


def _workbook_with_entity(path):
    with zipfile.ZipFile(io.BytesIO(workbook({"S": [["text"], ["rash"]]}))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet, declared = "xl/worksheets/sheet1.xml", b'<!DOCTYPE a [<!ENTITY b "c">]><worksheet'
    path.write_bytes(zipped(parts | {sheet: parts[sheet].replace(b"<worksheet", declared)}))


def _sparse(size, opening=b""):
    def make(path):
        with path.open("wb") as file:
            file.write(opening)
            file.truncate(size)

    return make


def _holding(text):
    return lambda path: path.write_text(text())


CASES = {
    "document.txt": (_holding(lambda: "a " * (limits.CHARACTERS // 2 + 1)), "Part it"),
    "token.txt": (_holding(lambda: "a" * (limits.TOKEN + 1)), "in a row"),
    "nesting.jsonl": (_holding(lambda: '{"text": "", "a": ' + "[" * 10**5 + "]" * 10**5 + "}"), "nest"),
    "nesting.xml": (_holding(lambda: "<collection>" + "<a>" * 10**5), "nest"),
    "entities.xml": (
        _holding(lambda: '<!DOCTYPE a [<!ENTITY b "c">]><collection>&b;</collection>'),
        "not expanded",
    ),
    "expansion.zip": (_bomb, "times its size"),
    "expansion.xlsx": (_bomb, "times its size"),
    "entities.xlsx": (_workbook_with_entity, "Save it again"),
    "file.txt": (_sparse(limits.BYTES_AT_ONCE + 1, b"a\n" * 10**5), "bytes"),
    "line.jsonl": (_sparse(limits.LINE + 10**6, b'{"text": "a"}\n' * 10**4), "a line may have"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are those of Linux")
@pytest.mark.parametrize("name", CASES)
def test_past_a_limit_the_refusal_is_quick_and_clear(name, tmp_path):
    make, remedy = CASES[name]
    make(tmp_path / name)
    capped = [
        "sh",
        "-c",
        'ulimit -v 1500000; ulimit -t 20; exec "$@"',
        "sh",
        sys.executable,
        "-m",
        "disco_ner",
    ]
    done = subprocess.run(
        [*capped, "convert", name, "-o", "out.jsonl"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert name in done.stderr
    assert remedy in done.stderr


def test_an_archive_writes_nothing_outside(tmp_path, files):
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("../../up.txt"), io.BytesIO())
    folder = files({"a.zip": zipped({"../../up.txt": "rash"}), "a.tar": tar.getvalue()}, "in/deep")
    for name in ("a.zip", "a.tar"):
        write(read(folder / name), folder / f"from-{name}", "brat")
    assert {file.parent.name for file in tmp_path.rglob("up.*")} == {"from-a.zip", "from-a.tar"}


@pytest.mark.parametrize("format", ["brat", "share", "cadec"])
@pytest.mark.parametrize("id", ["../../up", "{}/root", "..", "a/../../../b", "..\\..\\up"])
def test_nor_does_an_id(format, id, tmp_path):
    output = tmp_path / "deep" / "down" / "out"
    with suppress(DiscoError):
        write(Document(id.format(tmp_path), "rash", []), output, format)
    written = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert all(file.is_relative_to(output) for file in written)
    assert bool(written) == output.exists()
