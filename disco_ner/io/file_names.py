"""Ids as file names that Windows can hold too. What it forbids is written as in a web address: %3A for :."""

import re
from urllib.parse import unquote

_FORBIDDEN = re.compile(
    r'[<>:"|?*\x01-\x1f]|[. ](?=/)|%(?=[\dA-F]{2})|(?:^|(?<=/))(?=(?i:con|prn|aux|nul|com\d|lpt\d)[./])\w'
)


def file_name(name: str) -> str:
    return _FORBIDDEN.sub(lambda match: f"%{ord(match[0]):02X}", name)


def name_of(file: str) -> str:
    """The way back, for a path less its extension. A name that we would not have written stays as it is."""
    return name if "%" in file and file_name(f"{(name := unquote(file))}.") == f"{file}." else file
