"""Bytes from a file or a feed, as text."""

from bs4 import UnicodeDammit


def decode(data: bytes) -> str:
    if not data:
        return ""  # UnicodeDammit would log a warning
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
