"""Positions and games."""

import copy
import pickle
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

from idaten import Book, Game, Move, Position

RECORD = "先手：太郎\n*始め\n▲７六歩 △３四歩 ▲３三角成\n*損\n△同角\nまで4手で後手の勝ち\n\n変化：3手\n▲２六歩\n"


@pytest.mark.parametrize(
    ("act", "error", "cause"),
    [
        (lambda it: it.push("7g7e"), ValueError, "cannot reach"),
        (lambda it: it.push("P*5e"), ValueError, "in hand"),
        (lambda it: it.push("７六歩"), ValueError, "７六歩"),
        (lambda it: it.push(7), TypeError, "USI text"),
        (lambda it: it.pop(), IndexError, "no move"),
        (lambda it: it.piece_at("0a"), ValueError, "not a square"),
        (lambda it: it.hand("sente"), ValueError, "'black' or 'white'"),
        (lambda it: it.japanese(["7g7f", "7f7e"]), ValueError, "7f7e"),
        (lambda it: Position("9/9 b - 1"), ValueError, "rank"),
        (lambda it: Position.from_hcp(b"short"), ValueError, "32 bytes"),
        (lambda it: Position("4k4/9/9/9/9/9/9/9/9 b - 1").to_psfen(), ValueError, "both kings"),
        (lambda it: Game.read("no such file"), FileNotFoundError, "no such file"),
        (lambda it: Game.parse("▲７五歩"), ValueError, "７五歩"),
        (lambda it: Game(it).write("pgn"), ValueError, "kif"),
        (lambda it: Game(it).root.add_move("7g7f", -1), ValueError, "seconds"),
        (lambda it: Book("no such book"), FileNotFoundError, "no such book"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(act, error, cause):
    position = Position()
    with pytest.raises(error, match=cause):
        act(position)
    assert position == Position()


def test_random_bits_give_a_value_or_an_error():
    bits, position, played = random.Random(1), Position(), 0
    for _ in range(20_000):
        for act in (
            lambda: Position.from_psfen(bits.randbytes(32)).legal_moves(),
            lambda: position.push(Move.from_psv(bits.getrandbits(15))),
        ):
            try:
                played += act() is None
            except ValueError:
                pass
    assert played == len(position.moves) > 5
    assert Position(position.usi()) == position


def test_a_position_pickles_with_its_moves(games):
    for position in games[0], Position.handicap("二枚落ち"), Position("4k4/9/9/9/9/9/9/9/9 w 2r 31"):
        for clone in pickle.loads(pickle.dumps(position, 0)), copy.copy(position):
            assert (clone, clone.moves, clone.ply) == (position, position.moves, position.ply)
    assert pickle.loads(pickle.dumps(Move("P*5e"))) == Move("P*5e")


def test_a_notebook_gets_a_picture_of_every_piece(games):
    texts = [it.text for it in ElementTree.fromstring(Position()._repr_svg_()).iter()]
    assert texts.count("歩") == 18
    ElementTree.fromstring(games[0]._repr_svg_())


@pytest.mark.parametrize("form", ["kif", "ki2", "jkf", "pickle"])
def test_a_game_keeps_its_variations_and_comments(form):
    [game] = Game.parse(RECORD)
    again = pickle.loads(pickle.dumps(game)) if form == "pickle" else Game.parse(game.write(form))[0]
    assert [str(node.move) for node in again.main_line[1].children] == ["8h3c+", "2g2f"]
    assert (again.root.comments, again.main_line[2].comments) == (["始め"], ["損"])
    assert (again.black, again.outcome.winner, again.position) == ("太郎", "white", game.position)


def test_a_copy_of_a_game_is_its_own():
    [game] = Game.parse(RECORD)
    copy.copy(game).root.add_comment("more")
    assert game.root.comments == ["始め"]


def test_pickles_of_version_1_open():
    position, game = pickle.loads((Path(__file__).parent / "values-v1.pickle").read_bytes())
    assert position == Position("startpos moves 7g7f 3c3d")
    assert game.write("kif") == Game.parse(RECORD)[0].write("kif")
