"""QR codes, against a real reader."""

import io
import random
import string

import pytest
from PIL import Image

from harness.api import deck
from harness.qr import scan


def test_a_reader_reads_a_code_of_every_size(stack):
    letters = "".join(random.Random(1).choices(string.ascii_letters + "/:%?=", k=2331))
    widths = set()
    for length in [*range(1, 200, 11), *range(200, 2331, 29), 2331]:
        png = stack.deck.stub.RenderQr(deck.RenderQrRequest(
            payload=letters[:length], format=deck.QR_FORMAT_PNG, module_pixels=3)).png
        picture = Image.open(io.BytesIO(png))
        if picture.width not in widths:
            widths.add(picture.width)
            assert scan(picture) == letters[:length]
    versions = {(width // 3 - 25) // 4 for width in widths}
    # A build with OpenCV draws version 22 in place of 21.
    assert versions | {21} == set(range(1, 41))


# 14, 180 and 666 bytes fill a code of some size, and leave no room for the mark of UTF-8.
@pytest.mark.parametrize("link", ["https://example.com/音楽の夜",
                                  *("é" * (size // 2) for size in (14, 180, 666, 2330))], ids=len)
def test_a_reader_reads_letters_beyond_ascii(stack, link):
    code = stack.deck.stub.RenderQr(deck.RenderQrRequest(payload=link, format=deck.QR_FORMAT_PNG))
    assert scan(Image.open(io.BytesIO(code.png))) == link
