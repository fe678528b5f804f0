import random

import pytest
from fsst_oracles import PROGRAM, block, restore, run_program

import cfl_opt as cfl
from cfl_opt.formats.fsst import HEADER_BYTES, Block, block_problem, read_blocks

GOOD = block([b"ab", b"abc", b"c"], [1, 255, 255, 0, 255, 10, 2])


def text_of(content):
    return b"".join(text for _, text in read_blocks(content, "f"))


def test_blocks_are_read_and_written_back():
    zero_terminated = block([b"\0", b"ab", b"c"], [1, 0, 2, 0], zero_terminated=True)
    blocks, texts = zip(*read_blocks(GOOD + zero_terminated, "f"), strict=True)
    assert texts == (b"abc\xffab\nc", b"ab\0c\0")
    assert [each.to_bytes() for each in blocks] == [GOOD, zero_terminated]


@pytest.mark.parametrize("seed", range(20))
def test_a_covers_block_is_as_large_as_it_costs_and_decodes(seed, tmp_path):
    rng = random.Random(seed)
    text = bytes(rng.choices(b"\0\xff\xfe\na", k=rng.randint(1, 3000)))
    starts = rng.choices(range(len(text)), k=rng.choice([0, 5, 2000]))
    table = list(dict.fromkeys(text[i : i + rng.randint(1, 8)] for i in starts))[:255]
    result = cfl.encode(block_problem([text]), table)
    content = Block.from_cover(result.cover).to_bytes()
    assert len(content) == result.objective + HEADER_BYTES
    assert restore(content, tmp_path) == text_of(content) == text


@pytest.mark.skipif(PROGRAM is None, reason="needs FSST's own program")
def test_the_programs_own_files_are_read(tmp_path):
    rng = random.Random(0)
    text = (b"column %d\n" % rng.getrandbits(200) + rng.randbytes(3)) * 60_000
    content = run_program(text, tmp_path)
    assert len(list(read_blocks(content, "f"))) == 2
    assert text_of(content) == text
    zero_terminated = block([b"\0", b"ab", b"c"], [1, 0, 2, 0], zero_terminated=True)
    assert run_program(zero_terminated, tmp_path, "-d") == text_of(zero_terminated)


DAMAGED = {
    "not an FSST file: it is empty": b"",
    "not an FSST file: it lacks the header": b"a text, and not a compressed one",
    "block 1, at byte 0, is cut short: it states 33 bytes, and has 32": GOOD[:-1],
    "block 2, at byte 33, is cut short: a header takes 20 bytes, and it has 1": GOOD + b"\n",
    "block 2, at byte 33, has no FSST header": GOOD + bytes(40),
    "states 0 bytes": bytes(3) + GOOD[3:],
    "no room for codes": block([b"ab"], []),
    "states 256 symbols": block([b"ab"] * 128 + [b"a"] * 128, [0]),
    "ends in an escape": block([b"ab"], [0, 255, 255, 255]),
    "the code 1, which is not in its table of 1": block([b"ab"], [0, 1]),
    "no symbol for the zero": block([b"ab"], [0], zero_terminated=True),
    "more than the 4,194,304 bytes": block([b"12345678"], bytes(2**19 + 1)),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damage_is_named(cause):
    with pytest.raises(cfl.InputError, match=cause):
        text_of(DAMAGED[cause])


def test_any_damage_gives_a_text_or_an_input_error():
    rng, refused = random.Random(0), 0
    for _ in range(2000):
        content = bytearray(GOOD * 2)
        content[rng.randrange(len(content))] = rng.choice([0, 1, 3, 30, 254, 255])
        try:
            blocks = [each for each, _ in read_blocks(bytes(content), "f")]
        except cfl.InputError:
            refused += 1
        else:
            assert sum(each.size for each in blocks) == len(content)
    assert 500 < refused < 1900
