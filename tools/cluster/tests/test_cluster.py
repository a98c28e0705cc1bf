"""Drives the installed command. The binaries are those of `cargo build`, or those in IDATEN_BIN."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[3]
BINARIES = Path(os.environ.get("IDATEN_BIN", PROJECT / "target/debug")).absolute()
LAB, ENGINE = BINARIES / "idaten-lab", BINARIES / "idaten"
DRIVER = [Path(sys.executable).parent / "idaten-cluster", "--lab", LAB]
NETWORK = PROJECT / "tools/tests/data/network-v1.idn"
ENGINES = ["-engine", "name=a", "nodes=600", "-engine", "name=b", "nodes=300"]
ENGINES += ["-each", f"cmd={ENGINE}", "option.USI_Hash=1", "-maxmoves", "100"]


def run(*command, status=0):
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def games(folder):
    lines = Path(folder, "games.jsonl").read_text().splitlines()
    return sorted((it["round"], it["black"], it["moves"], it["result"]) for it in map(json.loads, lines))


def settings(folder):
    return json.loads(Path(folder, "match.json").read_text())["settings"]


def positions(source):
    run(LAB, "data", "merge", source, "-o", f"{source}.psv")
    content = Path(f"{source}.psv").read_bytes()
    return sorted(content[at : at + 40] for at in range(0, len(content), 40))


def test_a_match_that_loses_a_worker_makes_the_folder_of_a_local_run(cluster):
    shutil.copy(NETWORK, "my net.idn")
    Path("openings.txt").write_text("".join(f"startpos moves {file}g{file}f\n" for file in range(1, 10)))
    flags = ["match", *ENGINES, "-rounds", "9", "-openings", "file=openings.txt"]
    flags.insert(flags.index("name=b"), "option.EvalFile=my net.idn")
    driver = subprocess.Popen([*DRIVER, "--scheduler", cluster.address, *flags, "-batch", "3", "-out", "spread"])
    cluster.kill_in_mid_batch("games.jsonl")
    assert driver.wait(300) == 0

    run(LAB, *flags, "-concurrency", "2", "-out", "local")
    assert len(games("spread")) == 18
    assert games("spread") == games("local")
    assert settings("spread") == settings("local")
    assert sorted(os.listdir("spread/csa")) == sorted(os.listdir("local/csa"))
    assert not list((cluster.root / "b").rglob("idaten-*"))


def test_a_data_job_that_loses_a_worker_gets_every_game_once(cluster):
    flags = ["datagen", "--games", "30", "--nodes", "300", "--eval-file", NETWORK]
    command = [*DRIVER, "--scheduler", cluster.address, *flags, "--shards", "3", "--out", "spread"]
    driver = subprocess.Popen(command)
    cluster.kill_in_mid_batch("batch.shard")
    assert driver.wait(300) == 0

    run(LAB, *flags, "--out", "local.shard")
    assert sorted(path.name for path in Path("spread").glob("*.shard")) == [f"{n}-of-3.shard" for n in (1, 2, 3)]
    Path("spread/2-of-3.shard").unlink()
    assert run(*command) == "30 games 3 shards\n"
    assert json.loads(run(LAB, "data", "stats", "spread", "--json"))["games"] == 30
    assert positions("spread") == positions("local.shard")
    assert "srand is 2, not None" in run(*command, "--srand", "2", status=1)


def test_with_no_scheduler_a_local_run_is_resumed_until_the_one_sprt_ends():
    flags = ["match", "-engine", "name=a", "-engine", "name=b", "option.SkillLevel=0", "-each", f"cmd={ENGINE}"]
    flags += ["nodes=100", "option.USI_Hash=1", "-sprt", "elo0=0", "elo1=100", "-out", "test"]
    run(LAB, *flags, "-rounds", "1")
    before = games("test")
    summary = json.loads(run(*DRIVER, *flags, "-batch", "1", "--json"))
    assert summary["sprt"]["verdict"] == "h1"
    assert 2 < summary["games"] == len(games("test")) < 100
    assert games("test")[:2] == before
    assert "rules.maxmoves is 99" in run(*DRIVER, *flags, "-maxmoves", "99", status=1)
    rounds = summary["games"] // 2 + 8
    run(*DRIVER, *flags, "-batch", "1", "-play-on", "-rounds", str(rounds))
    assert len(games("test")) >= 2 * rounds


def test_a_missing_scheduler_file_is_not_waited_for_without_end(monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "1s")
    error = run(*DRIVER, "--scheduler-file", "typo.json", "match", *ENGINES, "-out", "m", status=1)
    assert "cannot use the scheduler file typo.json" in error


def test_an_option_file_reaches_the_workers():
    Path("engine_options.txt").write_text("DrawValueBlack 100")
    run(*DRIVER, "match", *ENGINES, "-rounds", "1", "-out", "spread")
    run(LAB, "match", *ENGINES, "-rounds", "1", "-out", "here")
    assert settings("spread") == settings("here")
    assert "engine_options.txt" in settings("spread")["engines"][0]["side_files"]


def test_an_engines_folder_and_arguments_reach_the_workers():
    Path("my engine").mkdir()
    shutil.copy(ENGINE, "my engine/idaten")
    shutil.copy(NETWORK, "my engine/net.idn")
    Path("it's.sh").write_text('test "$1" = "a b" && exec ./idaten')
    flags = ["match", "-engine", "name=a", "-engine", "name=b", "option.EvalFile=net.idn", "-each", "cmd=sh"]
    flags += ["dir=my engine", "args=\"../it's.sh\" 'a b'", "nodes=100", "option.USI_Hash=1", "-rounds", "1", "-repeat"]
    run(*DRIVER, *flags, "-event", "Cup", "-out", "spread")
    run(LAB, *flags, "-out", "here")
    assert (settings("spread"), games("spread")) == (settings("here"), games("here"))
    assert "$EVENT:Cup" in Path("spread/csa/000001-1-2.csa").read_text()


def test_mistakes_are_named():
    assert "nodes" in run(*DRIVER, "match", *ENGINES, "-each", "nodes=x", "-engine", "name=c", "-out", "m", status=2)
    assert "-out" in run(*DRIVER, "match", *ENGINES, status=2)
    assert "one machine" in run(*DRIVER, "match", *ENGINES, "-use-affinity", "-out", "m", status=2)
    assert "--shards" in run(*DRIVER, "datagen", "--shard", "1/2", "--out", "d", status=2)
    assert "--shards" in run(*DRIVER, "datagen", "--games", "2", "--shards", "3", "--out", "d", status=2)
    assert "missing.idn" in run(*DRIVER, "datagen", "--eval-file", "missing.idn", "--out", "d", status=1)


def test_a_version_1_data_folder_is_resumed():
    Path("old").mkdir()
    shutil.copy(Path(__file__).parent / "data/datagen-v1.json", "old/datagen.json")
    Path("old/1-of-2.shard").write_bytes(b"kept")
    run(*DRIVER, "datagen", "--games", "2", "--shards", "2", "--nodes", "50", "--out", "old")
    assert Path("old/1-of-2.shard").read_bytes() == b"kept"
    assert Path("old/2-of-2.shard").read_bytes().startswith(b"IDS")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def book(move):
    start = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1"
    return f"#YANEURAOU-DB2016 1.00\nsfen {start}\n{move} none 0 32 1\n"


def test_the_books_and_networks_that_a_linked_engine_finds_reach_the_workers():
    write("real/book/my.db", book("1g1f"))
    write("real/book/standard_book.db", book("9g9f"))
    write("real/engine_options.txt", "DrawValueBlack 5")
    write("start.txt", "startpos")
    shutil.copy(ENGINE, "real/idaten")
    Path("link").symlink_to("real/idaten")
    run("env", "IDATEN_DATA_DIR=d", ENGINE, "net", "add", NETWORK)
    flags = ["match", "-engine", "name=a", "option.BookFile=my.db", "-engine", "name=b", "env.IDATEN_DATA_DIR=d"]
    flags += ["-each", "cmd=./link", "nodes=100", "option.USI_Hash=1", "option.USI_OwnBook=true"]
    flags += ["-openings", "file=start.txt", "-rounds", "1", "-maxmoves", "8"]
    run(*DRIVER, *flags, "-out", "spread")
    run(LAB, *flags, "-out", "here")
    assert (settings("spread"), games("spread")) == (settings("here"), games("here"))
    assert [moves[0] for _, _, moves, _ in games("spread")] == ["1g1f", "9g9f"]
    first, second = settings("spread")["engines"]
    assert "engine_options.txt" in first["side_files"]
    assert first["network"] != second["network"]


def test_a_batch_that_plays_something_else_is_refused():
    write("wrapper.sh", f"test -e d && export IDATEN_DATA_DIR=d; exec '{ENGINE}'")
    run("env", "IDATEN_DATA_DIR=d", ENGINE, "net", "add", NETWORK)
    flags = ["match", "-engine", "name=a", "-engine", "name=b", "-each", "cmd=sh", "args=wrapper.sh", "nodes=50"]
    error = run(*DRIVER, *flags, "option.USI_Hash=1", "-rounds", "1", "-maxmoves", "20", "-out", "m", status=1)
    assert "a does not find on a worker what it finds here: network is" in error
    assert not Path("m").exists()


def test_a_book_that_the_engine_cannot_read_stops_the_match():
    flags = ["match", *ENGINES, "-each", "option.USI_OwnBook=true", "option.BookFile=mine.db", "-out", "m"]
    for program in [DRIVER, [LAB]]:
        assert "cannot read the book" in run(*program, *flags, status=1)
        assert not Path("m").exists()


def test_an_older_folder_with_an_unterminated_log_is_resumed():
    flags = ["match", *ENGINES, "-maxmoves", "20", "-out", "old"]
    run(LAB, *flags, "-rounds", "1", "--second-edition")
    log = "\ufeff" + Path("old/games.jsonl").read_text().rstrip()
    write("old/games.jsonl", log)
    assert json.loads(run(*DRIVER, *flags, "-rounds", "2", "--json"))["games"] == 4
    assert Path("old/games.jsonl").read_text().startswith(log)


def test_a_data_folder_is_not_resumed_with_another_evaluation():
    write("net/eval_options.txt", "FV_SCALE 20")
    shutil.copy(NETWORK, "net/network.idn")
    command = [*DRIVER, "datagen", "--games", "1", "--nodes", "20", "--eval-file", "net/network.idn", "--out", "d"]
    run(*command)
    for name in ["progress.bin", "eval_options.txt"]:
        write(f"net/{name}", "FV_SCALE 24")
        assert "side_files is" in run(*command, status=1)
        Path(f"net/{name}").unlink()

    # An older folder has no side_files, so it is known by the hash in its games.
    older = json.loads(Path("d/datagen.json").read_text())
    del older["side_files"]
    write("d/datagen.json", json.dumps(older))
    assert run(*command) == "1 games 1 shards\n"
    shard = Path("d/1-of-1.shard")
    shard.write_bytes(shard.read_bytes()[:6] + bytes(8))
    assert "1-of-1.shard was played with another evaluation" in run(*command, status=1)
