use crate::host::{Host, assert_mentions, count, idaten};

#[test]
fn a_bad_line_is_named_and_the_engine_carries_on() {
    let mut host = Host::new();
    for (line, cause) in [
        (&b"frobnicate now"[..], "unknown command \"frobnicate\""),
        ("こんにちは".as_bytes(), r"\u{3053}"),
        (b"setoption", "expected \"setoption name"),
        (b"setoption name USI_Variant value shogi", "unknown option \"USI_Variant\""),
        (b"setoption name Threads value 0", "Threads takes a whole number from 1 to 1024, not \"0\""),
        (b"setoption name USI_Hash value 99999999999999999999", "USI_Hash takes a whole number"),
        (b"setoption name USI_Ponder value maybe", "true or false"),
        (b"setoption name EnteringKingRule", "one of NoEnteringKing"),
        (b"setoption name DebugLogFile value no/such/folder/log", "cannot open the log no/such/folder/log"),
        (b"go perft deep", "perft takes a depth"),
        (b"\xff\xfe\x80\x81", "not text"),
        (b"is\0ready", "not text"),
    ] {
        let lines = host.send(line).send("isready").until("readyok");
        assert_mentions(&lines, cause);
        assert_mentions(&lines, "threads 1, hash 4 MiB");
    }
    let lines = host.send("go btime soon nonsense depth 2").until("bestmove");
    assert_mentions(&lines, "btime takes a number, not \"soon\"");
    assert_mentions(&lines, "unknown word \"nonsense\"");
}

#[test]
fn after_a_bad_position_go_says_why_and_resigns() {
    let endless = format!("position startpos moves{}", " 5i5h 5a5b 5h5i 5b5a".repeat(60_000));
    let mut host = Host::new();
    for (line, cause) in [
        (&b"position startpos moves 7g7f 7g7f"[..], "move 2: 7g7f is illegal"),
        (b"position", "expected startpos"),
        (b"position sfen 9/9 b - 1", "2 ranks"),
        (b"position sfen k8/9/P8/P8/9/9/9/9/8K b - 1", "Black has two pawns on file 9"),
        (b"position sfen k7P/9/9/9/9/9/9/9/8K b - 1", "the pawn on 1a has no move"),
        (b"position sfen k8/G8/9/9/9/9/9/9/8K b - 1", "king can be captured"),
        (b"position startpos moves \xff\xff", "not text"),
        (endless.as_bytes(), "the limit is 1 MiB"),
    ] {
        assert_ne!(host.send("position startpos\ngo depth 1").best_move(), "resign");
        assert_mentions(&host.send(line).send("isready").until("readyok"), cause);
        let lines = host.send("go depth 1").until("bestmove");
        assert_mentions(&lines, cause);
        assert_eq!(lines.last().unwrap(), "bestmove resign");
    }
    assert_eq!(host.send("go ponder").assert_holding().send("ponderhit").best_move(), "resign");
}

#[test]
fn the_line_limit_is_one_mebibyte() {
    let padded = |length: usize| format!("isready{}\r", " ".repeat(length - 7));
    let lines = Host::new().send(padded(1 << 20)).send(padded((1 << 20) + 1)).send("d").finish();
    assert_eq!((count(&lines, "readyok"), count(&lines, "sfen")), (1, 1));
    assert_mentions(&lines, "the line is too long");
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_is_not_held_in_memory() {
    let mut host = Host::new();
    assert_mentions(&host.send(vec![b'x'; 200 << 20]).send("isready").until("readyok"), "the line is too long");
    let status = std::fs::read_to_string(format!("/proc/{}/status", host.process_id())).unwrap();
    let peak_kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak_kib.trim_end_matches("kB").trim().parse::<u64>().unwrap() < 100 << 10, "{peak_kib}");
}

#[test]
fn a_very_long_game_is_played_on() {
    let game = format!("position startpos moves{}", " 5i5h 5a5b 5h5i 5b5a".repeat(20_000));
    assert_ne!(Host::new().send(game).send("go depth 3").best_move(), "resign");
}

#[test]
fn a_hash_that_cannot_be_allocated_gets_a_message() {
    let mut host = Host::new();
    let lines = host.send("setoption name USI_Hash value 33554432\nisready").until("readyok");
    assert_mentions(&lines, "cannot allocate a hash of 33554432 MiB");
    assert_mentions(&lines, "hash 256 MiB");
    assert_ne!(host.send("go depth 2").best_move(), "resign");
}

#[test]
fn absurd_numbers_in_go_are_survived() {
    let mut host = Host::new();
    for go in ["go btime 1e300 binc 99999999999999999999", "go movetime 18446744073709551616", "go depth 99999999999"] {
        assert_ne!(host.send(go).send("stop").best_move(), "resign");
    }
    assert_ne!(host.send("go btime -1e300 byoyomi -5 nodes -1").best_move(), "resign");
}

#[test]
fn a_tier_that_cannot_be_used_is_an_error() {
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    for (tier, cause) in [(foreign, "which this CPU lacks"), ("mmx", "not one of scalar")] {
        let (lines, status) = Host::start(idaten().env("IDATEN_SIMD", tier)).send("isready").exit();
        assert_mentions(&lines, cause);
        assert_eq!((count(&lines, "readyok"), status), (0, Some(1)));
    }
}

#[test]
fn a_go_with_bad_bytes_is_obeyed_as_far_as_it_can_be_read() {
    let mut host = Host::new();
    assert_ne!(host.send(b"go ponder byoyomi 50 \xff").assert_holding().send("ponderhit").best_move(), "resign");
    host.send(b"go mate 1000 \xff").line("checkmate");
}

#[test]
fn a_pass_gives_the_turn_away_unless_in_check() {
    let mut host = Host::new();
    for pass in ["pass", "0000", "null"] {
        let sfen = host.send(format!("position startpos moves 2g2f {pass} 5i6h\nd")).line("sfen");
        assert_eq!(sfen, "sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/7P1/PPPPPPP1P/1B1K3R1/LNSG1GSNL w - 4");
    }
    assert_ne!(host.send("go depth 1").best_move(), "resign");
    assert_mentions(
        &host.send("position startpos moves 7g7f 3c3d 8h3c+ pass\ngo").until("bestmove"),
        "pass while in check",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn more_threads_than_fit_beside_the_table_cost_the_table_and_not_the_game() {
    let mut command = std::process::Command::new("prlimit");
    let mut host =
        Host::start(command.arg("--as=1000000000").arg(idaten().get_program()).env("IDATEN_DATA_DIR", "<none>"));
    host.send("setoption name Threads value 2\nsetoption name USI_Hash value 600\nisready").until("readyok");
    assert_ne!(host.send("setoption name Threads value 8\nisready\ngo depth 3").best_move(), "resign");
}
