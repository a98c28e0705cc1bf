//! `go mate`.

use super::host::{Host, assert_mentions, count};

const THREE_PLIES: &str = "position sfen 3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1";
/// Shogi Zukou no. 100, whose shortest mate takes far longer to prove than any test runs.
const ENDLESS: &str = "position sfen g3p3+r/3lPG3/1s4ppp/1l1B4P/L2b1kPl1/3+p3+R+p/3+p2+s1S/+NP+p1gS3/1g+p2P3 b 4P3n 1";

#[test]
fn the_answer_is_the_whole_line_and_no_bestmove() {
    let lines = Host::new().send(THREE_PLIES).send("go mate 60000\nposition startpos\ngo mate 60000").finish();
    let answers: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix("checkmate ")).collect();
    assert_eq!((answers[0].split(' ').count(), &answers[1..], count(&lines, "bestmove")), (3, &["nomate"][..], 0));
    assert!(lines.iter().any(|line| line.starts_with("info score mate 3 nodes") && line.ends_with(answers[0])));
}

#[test]
fn an_undecided_search_times_out() {
    let mut host = Host::new();
    assert_eq!(host.send(ENDLESS).send("go mate 1").line("checkmate"), "checkmate timeout");
    assert_eq!(
        host.send("setoption name NodesLimit value 999\ngo mate infinite").line("checkmate"),
        "checkmate timeout"
    );
    assert_mentions(&host.send("go mate soon").until("checkmate"), "mate takes a number");
    let lines = host.send("position sfen 9/9 b - 1\ngo mate infinite").until("checkmate timeout");
    assert_mentions(&lines, "bad position");
}

#[test]
fn it_shows_progress_and_stops_with_the_mate_that_it_has() {
    let mut host = Host::new();
    host.send("setoption name USI_Hash value 64").send(ENDLESS).send("go mate infinite").line("info score mate");
    assert_eq!(count(&host.send("isready").until("readyok"), "checkmate"), 0);
    let lines = host.send("stop").until("checkmate");
    assert_mentions(&lines, "may not be the shortest");
    assert!(lines.last().unwrap().split(' ').count() > 500);
    assert_ne!(host.send("position startpos\ngo depth 3").best_move(), "resign");
}

#[test]
fn quit_and_the_end_of_input_stop_a_search_with_no_limit() {
    assert_eq!(count(&Host::new().send(ENDLESS).send("go mate infinite").finish(), "checkmate"), 1);
    let (lines, status) = Host::new().send(ENDLESS).send("go mate infinite\nquit").exit();
    assert_eq!((count(&lines, "checkmate"), status), (1, Some(0)));
}

#[test]
fn it_obeys_searchmoves_and_multi_pv() {
    let mut host = Host::new();
    host.send("position sfen 8k/9/7G1/9/9/9/9/9/9 b G2r2b2g4s4n4l18p 1");
    for (moves, answer) in [("G*1b", "G*1b"), ("G*2b G*2a", "G*2b"), ("G*2a", "nomate")] {
        assert_eq!(
            host.send(format!("go mate 60000 searchmoves {moves}")).line("checkmate"),
            format!("checkmate {answer}")
        );
    }
    let lines = host.send("setoption name MultiPV value 2\ngo mate infinite").until("checkmate");
    assert!(lines[lines.len() - 2].starts_with("info multipv 2 score mate 1 "), "{lines:?}");
}
