"""Agreement with cshogi, on seeded games."""

import cshogi
import numpy as np
import pytest
from cshogi import CSA, KIF

import idaten


def both(games):
    for game in games:
        ours, theirs = idaten.Position(), cshogi.Board()
        for move in game.moves:
            yield ours, theirs, move
            ours.push(move)
            theirs.push_usi(str(move))


def test_the_rules(games):
    for ours, theirs, _ in both(games):
        assert sorted(map(str, ours.legal_moves())) == sorted(map(cshogi.move_to_usi, theirs.legal_moves))
        assert (ours.sfen(), ours.in_check(), ours.ply) == (theirs.sfen(), theirs.is_check(), theirs.move_number)
        assert [ours.hand("white").get(kind, 0) for kind in "PLNSGBR"] == theirs.pieces_in_hand[1]
    ends = [(bool(game.outcome()), cshogi.Board(game.sfen()).is_game_over()) for game in games]
    assert set(ends) == {(True, True), (False, False)}


def test_packed_positions_and_moves(games):
    psfen, hcp = np.zeros(1, cshogi.PackedSfen), np.zeros(1, cshogi.HuffmanCodedPos)
    for ours, theirs, move in both(games):
        theirs.to_psfen(psfen)
        theirs.to_hcp(hcp)
        assert (ours.to_psfen(), ours.to_hcp()) == (psfen.tobytes(), hcp.tobytes())
        assert idaten.Position.from_psfen(psfen[0][0], ours.ply).sfen() == ours.sfen()
        assert idaten.Position.from_hcp(hcp.tobytes(), ours.ply).sfen() == ours.sfen()
        bits = cshogi.move16(theirs.move_from_usi(str(move)))
        assert (move.to_hcpe(), move.to_psv()) == (bits, cshogi.move16_to_psv(bits))
        assert idaten.Move.from_hcpe(bits) == idaten.Move.from_psv(move.to_psv()) == move


def test_the_dtypes():
    assert idaten.PackedSfenValue == cshogi.PackedSfenValue
    assert idaten.HuffmanCodedPosAndEval == cshogi.HuffmanCodedPosAndEval


def test_it_reads_our_records(games):
    for position in games:
        game, moves = idaten.Game(position), list(map(str, position.moves))
        assert list(map(cshogi.move_to_usi, KIF.Parser.parse_str(game.write("kif")).moves)) == moves
        assert list(map(cshogi.move_to_usi, CSA.Parser.parse_str(game.write("csa"))[0].moves)) == moves


@pytest.mark.parametrize("module", [KIF, CSA])
def test_we_read_its_records(games, tmp_path, module):
    for position in games[:10]:
        path = tmp_path / ("game.kif" if module is KIF else "game.csa")
        exporter, board = module.Exporter(str(path)), cshogi.Board()
        if module is KIF:
            exporter.header(["太郎", "花子"])
        else:
            exporter.info(board, ["太郎", "花子"])
        for move in position.moves:
            exporter.move(board.push_usi(str(move)))
        exporter.close()
        [game] = idaten.Game.read(path)
        assert (game.moves, game.white) == (position.moves, "花子")
