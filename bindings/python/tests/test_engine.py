"""The engine and its batches."""

import _thread
import os
import re
import runpy
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import idaten
from idaten import Engine, Game, Move, Position

REPOSITORY = Path(__file__).parents[3]
HARD_PROBLEM = "4k4/9/9/9/9/9/9/9/9 b B4G2S9P2rb2s4n4l9p 1"


@pytest.fixture(scope="module")
def records(games):
    array = np.zeros(len(games), idaten.PackedSfenValue)
    array["sfen"] = [np.frombuffer(game.to_psfen(), np.uint8) for game in games]
    return array


def test_the_examples_of_the_manual(tmp_path, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    Path("examples.py").write_text("".join(examples), "utf-8")
    assert len(runpy.run_path("examples.py")["values"]) == 3


def test_a_search_has_its_lines_and_obeys_its_limits(engine):
    result = engine.search(Position(), depth=5, multipv=3)
    assert [line.depth for line in result.lines] == [5] * 3
    assert result.move == result.lines[0].moves[0]
    assert engine.search(Position(), nodes=500, moves=["1g1f"]).move == Move("1g1f")
    won = Position("4k4/9/4P4/9/9/9/9/9/4K4 b G 1")
    assert str(engine.search(won, depth=3).score) == "mate 1"
    won.push("G*5b")
    assert engine.search(won, depth=3).move is None


def test_a_stream_ends_with_its_result(engine):
    stream = engine.analyse(Position())
    next(stream)
    stream.stop()
    assert list(stream)[-1].move in Position().legal_moves()


def test_a_stream_keeps_its_engine_and_its_options():
    *_, result = Engine(Threads=1, USI_Hash=4, MultiPV=2).analyse(Position(), depth=8)
    assert [line.depth for line in result.lines] == [8, 8]


def test_a_check_finds_a_cook(engine):
    mate = engine.mate(Position("6G2/8k/9/7+P1/9/9/9/9/9 b SN2r2b3g3s3n4l17p 1"), check=True)
    assert mate.verdict == "unsound"
    assert ("cook", Move("S*2a")) in [(finding.kind, finding.moves[0]) for finding in mate.findings]
    assert "余詰" in mate.game.write()
    assert not engine.mate(Position())


def test_batches_agree_with_single_calls_on_any_threads(engine, games, records):
    two, positions = Engine(Threads=2, USI_Hash=4), [Position(game.sfen()) for game in games]
    hcp = np.array([np.frombuffer(position.to_hcp(), np.uint8) for position in positions])
    values = [engine.evaluate(position) for position in positions]
    assert list(two.evaluate_many(records)) == list(engine.evaluate_many(hcp, packing="hcp")) == values
    assert list(engine.evaluate_many(records[::-2])) == values[::-2]
    assert (two.search_many(records, nodes=500) == engine.search_many(records, nodes=500)).all()
    mates = two.mate_many(records, nodes=3000)
    assert {-1, 1} <= set(mates["result"])
    for position, mate in zip(positions, mates, strict=True):
        if mate["shortest"]:
            assert len(engine.mate(position).moves) == mate["plies"]
    assert len(engine.evaluate_many(records[:0])) == 0


def test_a_shard_reads_as_legal_moves():
    records = idaten.read_positions(next(REPOSITORY.glob("tools/**/*v1*.shard")))
    assert len(records) > 0
    for record in records[records["move"] != 0]:
        assert Position.from_psfen(record["sfen"]).is_legal(Move.from_psv(record["move"]))


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda engine: Engine(Nonsense=1), "Nonsense"),
        (lambda engine: Engine(EvalFile="no such network").evaluate(Position()), "no such network"),
        (lambda engine: engine.search(Position(), nodes=0), "nodes"),
        (lambda engine: engine.search(Position(), moves=["7g7e"]), "7g7e"),
        (lambda engine: engine.mate(Position(HARD_PROBLEM), line=["G*1a"]), "no check"),
        (lambda engine: engine.evaluate_many(np.zeros((1, 32), np.uint8)), "packing"),
        (lambda engine: engine.evaluate_many(np.zeros(2, idaten.PackedSfenValue)), "position 0"),
        (lambda engine: engine.search_many(np.zeros(0, idaten.PackedSfenValue)), "limit"),
    ],
)
def test_bad_input_names_its_cause(engine, act, cause):
    with pytest.raises(ValueError, match=cause):
        act(engine)
    assert engine.search(Position(), depth=1).move


@pytest.mark.parametrize(
    "act",
    [
        lambda engine, records: engine.search(Position(), movetime=10**8),
        lambda engine, records: engine.mate(Position(HARD_PROBLEM)),
        lambda engine, records: engine.review(Game(Position("startpos moves 7g7f")), movetime=10**8),
        lambda engine, records: engine.search_many(records, movetime=10**8),
    ],
)
def test_ctrl_c_stops_a_call_from_which_the_gil_is_free(engine, records, act):
    # A shell starts its background jobs with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        act(engine, records)
    assert engine.search(Position(), depth=1).move


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_engine_refuses_to_hang(engine):
    engine.search(Position(), depth=1)
    if (child := os.fork()) == 0:
        try:
            engine.search(Position(), depth=1)
        except RuntimeError:
            os._exit(7)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
