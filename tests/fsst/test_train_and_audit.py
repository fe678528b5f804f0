import io
import random

import pytest
from fsst_oracles import (
    PROGRAM,
    block,
    blocks_of,
    fewest_code_bytes,
    restore,
    run_program,
    smallest_file,
)

import cfl_opt as cfl
from cfl_opt.fsst import audit, train

ROWS = b"".join(b"%s street\r\n" % name for name in b"high low mill high new mill old".split()) * 2


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(cfl.fsst, "BLOCK_BYTES", 70)


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("seed", range(9))
def test_train_finds_the_smallest_file(seed, lines, tmp_path):
    rng = random.Random(seed)
    text = bytes(
        rng.choices([b"\xff\xff\n", b"\0\0\n", b"a\0"][seed % 3], k=rng.randint(1, 4))
    ) * 2 + rng.randbytes(seed % 2)
    compressed = train(text, lines=lines)
    smallest = smallest_file(list(io.BytesIO(text)) if lines else [text])
    assert compressed.bytes == compressed.lower_bound == smallest
    assert restore(compressed.content, tmp_path) == text
    assert cfl.check(compressed.results[0], require_proof=True).proved_optimal


@pytest.mark.parametrize("lines", [False, True])
def test_each_block_has_its_own_table_and_bound(lines, small_blocks, tmp_path):
    text = ROWS[:-50] + b"0\n" * 20 + b"no line end"
    compressed = train(text, lines=lines)
    assert restore(compressed.content, tmp_path) == text
    tables, by_block = zip(*blocks_of(compressed.content), strict=True)
    assert compressed.tables == tuple(map(tuple, tables))
    texts = [b"".join(each) for each in by_block]
    assert len(texts) == 3 and max(map(len, texts)) <= 70
    assert compressed.lower_bound == sum(train(each, lines=lines).bytes for each in texts)
    assert any(b"\n" in piece[:-1] for each in by_block for piece in each) != lines
    assert all(each.endswith(b"\n") for each in texts[:-1]) == lines
    report = audit(compressed.content, lines=lines)
    assert report.bytes == report.best_parse == report.best_known == report.lower_bound


def test_blocks_share_the_time_by_their_sizes(small_blocks, monkeypatch):
    given = []

    def solve(problem, time_limit, **options):
        given.append(time_limit)
        return cfl.solve(problem, **options)

    monkeypatch.setattr(cfl.fsst, "solve", solve)
    train(ROWS[:174], time_limit=174_000)
    assert given == pytest.approx([70_000, 174_000 * 70 / 104, 174_000], rel=0.01)


@pytest.mark.parametrize("moment", ["bound", "block 2 of 3: starting", None])
def test_ctrl_c_or_no_time_still_gives_a_whole_file(moment, small_blocks, tmp_path, monkeypatch):
    monkeypatch.setattr("cfl_opt.solvers.run.GRACE", 0)
    pressed = []

    def press_once(line):
        if moment in line and not pressed:
            pressed.append(line)
            raise KeyboardInterrupt

    compressed = train(ROWS, status=press_once) if moment else train(ROWS, time_limit=0)
    assert compressed.stop_reason == ("interrupted" if moment else "time_limit")
    assert compressed.lower_bound < train(ROWS).bytes <= compressed.bytes
    assert restore(compressed.content, tmp_path) == ROWS


def test_audit_tells_the_parse_from_the_table():
    # The longest match takes "abc", and must then escape "d". "zz" is never used.
    table, text = [b"ab", b"cd", b"zz", b"abc"], b"abcd" * 4
    content = block(table, [3, 255, ord("d")] * 4)
    report = audit(content)
    assert (report.text_bytes, report.bytes, report.best_parse) == (16, 41, 37)
    assert report.best_known == report.lower_bound == train(text).bytes == 28
    hurried = audit(content, time_limit=0)
    assert hurried.lower_bound <= 28 <= hurried.best_known <= hurried.best_parse == 37


@pytest.mark.parametrize("tabulated", [0, 100])
def test_a_zero_takes_no_byte_of_the_table(tabulated, tmp_path, monkeypatch):
    monkeypatch.setattr("cfl_opt.formats.fsst.MAX_TABULATED_BYTES", tabulated)
    text, theirs = b"kitebird\0" * 3, block([b"\0", b"kitebird"], [1, 0] * 3, zero_terminated=True)
    compressed = train(text)
    assert restore(theirs, tmp_path) == restore(compressed.content, tmp_path) == text
    assert compressed.bytes == compressed.lower_bound == len(theirs) == 34
    assert compressed.stop_reason == "proved" and cfl.check(compressed.results[0].to_json())
    report = audit(block([b"kitebird", b"\0"], [0, 1] * 3))
    assert (report.best_parse, report.best_known, report.lower_bound) == (35, 34, 34)


def test_the_bound_allows_for_what_a_code_beyond_the_table_decodes_to(tmp_path):
    text, smaller = b"corrupt\0" * 3, block([], [0] * 3)
    assert PROGRAM is None or run_program(smaller, tmp_path, "-d") == text
    compressed = train(text)
    assert compressed.lower_bound == len(smaller) and compressed.stop_reason != "proved"


def test_other_blocks_may_beat_the_bound_for_these_but_not_that_for_any(tmp_path):
    rng = random.Random(0)
    tables = [[rng.randbytes(8) for _ in range(255)] for _ in range(2)]
    two_blocks = b"".join(block(table, bytes(range(255)) * 4) for table in tables)
    text = restore(two_blocks, tmp_path)
    compressed = train(text, gap=0.3)
    assert compressed.lower_bound_any_blocks <= len(two_blocks) < compressed.lower_bound


@pytest.mark.parametrize("lines", [False, True])
def test_with_little_time_a_table_comes_from_a_sample(lines, tmp_path, monkeypatch):
    for name, value in {"BYTES_PER_SECOND": 0, "SAMPLE_PIECES": 4, "PIECE_BYTES": 40}.items():
        monkeypatch.setattr(cfl.fsst, name, value)
    monkeypatch.setattr(cfl.fsst, "BLOCK_BYTES", 1500)
    compressed = train(text := ROWS * 16, lines=lines, gap=0.2)
    assert restore(compressed.content, tmp_path) == text and compressed.stop_reason == "time_limit"
    assert len(text) / 8 < compressed.lower_bound < compressed.bytes < len(text) / 2
    assert all(cfl.check(result.to_json()) for result in compressed.results)
    assert audit(compressed.content, lines=lines, gap=0.2).best_known <= compressed.bytes


def test_the_first_sample_is_solved_even_with_no_time_left(monkeypatch):
    monkeypatch.setattr(cfl.fsst, "SAMPLE_PIECES", 4)
    monkeypatch.setattr("cfl_opt.solvers.run.GRACE", 0)  # as if loading the solver had taken it
    text = b"".join(b"%d\n" % (number * 7919 % 100_000) for number in range(4000))
    assert train(text, time_limit=1e-6, gap=0.5).bytes < 0.8 * len(text)


@pytest.mark.skipif(PROGRAM is None, reason="needs FSST's own program")
def test_audit_reads_the_programs_file(tmp_path):
    content = run_program(ROWS, tmp_path)
    report, ((table, _),) = audit(content), blocks_of(content)
    assert report.text_bytes == len(ROWS) and report.bytes == len(content)
    assert report.best_parse == 20 + len(b"".join(table)) + fewest_code_bytes(ROWS, table)
    assert report.best_parse > report.best_known == report.lower_bound == train(ROWS).bytes


def test_what_cannot_be_done_is_refused(small_blocks, monkeypatch):
    monkeypatch.setattr(cfl.fsst, "MAX_TEXT_BYTES", 100)
    for cause, call in {
        "is empty": lambda: train(b""),
        "take it in parts": lambda: train(bytes(101)),
        "holds over": lambda: audit(block([b"12345678"], bytes(7)) * 2),
        "row 2 of the input is over": lambda: train(b"a\n" + bytes(71), lines=True),
        "join rows": lambda: train(["a", "b"]),
        "cannot read some text": lambda: train("some text"),
        "no option 'k'": lambda: train(b"a", k=3),
        "the time limit must be": lambda: train(b"a", time_limit=-1),
        "cross from one row": lambda: audit(block([b"\na"], [0]), lines=True),
    }.items():
        with pytest.raises(cfl.InputError, match=cause):
            call()
