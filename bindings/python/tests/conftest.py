import random

import pytest

import idaten


def random_game(seed, plies=160):
    choose, position = random.Random(seed).choice, idaten.Position()
    while len(position.moves) < plies and not position.outcome():
        position.push(choose(sorted(position.legal_moves(), key=str)))
    return position


@pytest.fixture(scope="session")
def games():
    return [random_game(seed) for seed in range(40)]


@pytest.fixture
def engine():
    return idaten.Engine(Threads=1, USI_Hash=4)
