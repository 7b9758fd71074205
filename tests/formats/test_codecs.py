"""What a compressed file may hold besides its data, and damage that must show."""

import gzip
import random
from pathlib import Path

import pytest

TEXT = "n,square\n" + "".join(f"{n},{n * n}\n" for n in range(2000))


def test_a_flipped_bit_in_our_zstd_fails_the_run(rowturn):
    Path("in.csv").write_text(TEXT)
    rowturn.copy("in.csv", "out.csv.zst")
    assert rowturn.copy("out.csv.zst").out == TEXT
    whole = Path("out.csv.zst").read_bytes()
    chance = random.Random(0)
    for _ in range(20):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole) // 2, len(whole))] ^= 1 << chance.randrange(8)
        Path("damaged.csv.zst").write_bytes(damaged)
        assert "damaged.csv.zst" in rowturn.copy("damaged.csv.zst", "back.csv", status=1).err


@pytest.mark.parametrize("zeros", [1, 3, 512, 300_000])
def test_gzip_may_end_in_zeros(rowturn, zeros):
    Path("in.csv.gz").write_bytes(gzip.compress(TEXT.encode()) + gzip.compress(b"7,49\n") + bytes(zeros))
    assert rowturn.copy("in.csv.gz").out == TEXT + "7,49\n"


@pytest.mark.parametrize(
    "content",
    [
        bytes(512),
        gzip.compress(TEXT.encode()) + bytes(300_000) + gzip.compress(b"7,49\n"),
        gzip.compress(TEXT.encode())[:-20] + bytes(512),
    ],
    ids=["only zeros", "a hole", "an end that is blanked"],
)
def test_other_zeros_in_gzip_are_damage(rowturn, content):
    Path("in.csv.gz").write_bytes(content)
    assert "cannot unpack" in rowturn.copy("in.csv.gz", "out.csv", status=1).err
