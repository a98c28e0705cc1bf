//! A review as comments and variations in the game's own record.

use super::{Mark, PositionAnalysis, Review, ReviewedMove};
use crate::record::{NodeId, PieceMove, Record, Step, japanese};
use crate::types::{Color, Move, Score};

/// What GUIs plot for a mate.
const MATE_SCORE: i32 = 30_000;
/// These mark our two kinds of comment. Other programs' analysis gives the time before the depth.
const ANALYSIS_PREFIX: &str = "*解析 0 候補1 深さ ";
const CANDIDATE_PREFIX: &str = "*解析 0 候補";
const MISTAKE_INFIX: &str = "】勝率 ";
const DECLARATION: &str = "入玉宣言";

/// Whether a comment is exactly as a review writes it. One that the user has added to is the user's.
fn is_generated(comment: &str) -> bool {
    let is_number = |word: &str| word.trim_end_matches('%').parse::<i64>().is_ok();
    let after_marks = comment.strip_prefix('【').and_then(|rest| rest.split_once(MISTAKE_INFIX)).map(|(_, rest)| rest);
    let words: Vec<&str> =
        comment.strip_prefix(CANDIDATE_PREFIX).or(after_marks).unwrap_or_default().split(' ').collect();
    match words[..] {
        [rank, "深さ", depth, "ノード数", nodes, "評価値", score, "読み筋", ref moves @ ..] => {
            [rank, depth, nodes, score].into_iter().all(is_number) && moves.iter().copied().all(japanese::is_move)
        }
        [before, "→", after, "最善手", pv] => {
            is_number(before) && is_number(after) && (pv == DECLARATION || japanese::is_move(pv))
        }
        _ => false,
    }
}

impl Review {
    /// The record with all that it had, a comment on each position, and the better line beside each faulty move.
    /// An earlier review's comments are replaced.
    pub(crate) fn annotated(&self) -> Record {
        let mut record = self.record.clone();
        for at in &self.positions {
            record.notes_mut(at.node).comments.retain(|comment| !is_generated(comment));
        }
        for reviewed in self.reviewed_moves().filter(ReviewedMove::is_bad) {
            record.notes_mut(reviewed.after.node).comments.push(self.mistake_comment(&reviewed));
            record.add_line(reviewed.before.node, &reviewed.before.pv);
        }
        for at in &self.positions {
            let lines = [(at.score, &at.pv)].into_iter().chain(at.others.iter().map(|(score, moves)| (*score, moves)));
            let comments = (1..).zip(lines).map(|(rank, (score, moves))| self.analysis_comment(at, rank, score, moves));
            record.notes_mut(at.node).comments.extend(comments);
        }
        record
    }

    /// The `*解析` comment in ShogiGUI's form, from which GUIs draw their graphs.
    fn analysis_comment(&self, at: &PositionAnalysis, rank: usize, score: Score, moves: &[Move]) -> String {
        let score = match self.score_for(at, score, Color::Black) {
            Score::Centipawns(centipawns) => centipawns,
            Score::Win(_) => MATE_SCORE,
            Score::Loss(_) => -MATE_SCORE,
        };
        let mut text =
            format!("{CANDIDATE_PREFIX}{rank} 深さ {} ノード数 {} 評価値 {score} 読み筋", at.depth, at.nodes);
        // ShogiHome reads a line without the move before it, so the first move names its square.
        let (mut board, mut previous) = (*self.board(at), None);
        for &mv in moves {
            let played = PieceMove::legal(&board, mv);
            let mark = japanese::MARKS[board.side_to_move()];
            text += &format!(" {mark}{}", japanese::write_kif_move(played, previous.replace(mv.to())));
            board.play(mv);
        }
        text
    }

    fn mistake_comment(&self, reviewed: &ReviewedMove) -> String {
        let mark = reviewed.mark.map(|mark| match mark {
            Mark::Inaccuracy => "疑問手",
            Mark::Mistake => "悪手",
            Mark::Blunder => "大悪手",
        });
        let missed = reviewed.misses_mate.then(|| format!("{}手詰の見逃し", reviewed.before.pv.len()));
        let faults: Vec<String> = mark.map(String::from).into_iter().chain(missed).collect();
        let [before, after] = [reviewed.before, reviewed.after].map(|at| 100.0 * self.win_rate(at, reviewed.color()));
        let better = self.write(reviewed.before, &reviewed.before.pv).into_iter().next().unwrap_or(DECLARATION.into());
        format!("【{}{MISTAKE_INFIX}{before:.0}% → {after:.0}% 最善手 {better}", faults.join("・"))
    }
}

/// Whether it has the comments of [`Review::annotated`].
pub fn is_annotated(record: &Record) -> bool {
    record.notes(NodeId::ROOT).comments.iter().any(|comment| comment.starts_with(ANALYSIS_PREFIX))
}

/// Whether `review` has nothing but what `source` has and what a review of it added.
pub fn is_unedited_review(review: &Record, source: &Record) -> bool {
    let (mut bare, mut expected) = (review.clone(), source.clone());
    for (ours, theirs) in review.line(NodeId::ROOT).zip(source.line(NodeId::ROOT)) {
        bare.notes_mut(ours).comments.retain(|comment| !is_generated(comment));
        if matches!(source.step(theirs), Step::Start | Step::Move(_)) {
            for comment in review.notes(ours).comments.iter().filter(|comment| comment.starts_with(ANALYSIS_PREFIX)) {
                expected.add_line(theirs, &parse_pv(comment, source, theirs));
            }
        }
    }
    // Another game's moves may happen to be a line of the engine's.
    let is_of_source = source.to_position().moves().starts_with(review.to_position().moves());
    is_annotated(review) && is_of_source && expected.contains(&bare)
}

/// The legal moves of the PV in an analysis comment on a node.
fn parse_pv(comment: &str, record: &Record, at: NodeId) -> Vec<Move> {
    let (mut board, mut previous) = (*record.board(at), record.destination(at));
    let moves = comment.split(japanese::MARKS).skip(1).map_while(|text| {
        let mv = japanese::parse_move(text, &board, previous).ok().filter(|it| it.why_illegal(&board).is_none())?.mv;
        board.play(mv);
        previous = Some(mv.to());
        Some(mv)
    });
    moves.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kif(text: &str) -> Record {
        crate::record::read(format!("手合割：平手\n手数----指手--\n{text}").as_bytes()).unwrap().games.remove(0)
    }

    #[test]
    fn a_review_is_not_another_games_because_its_moves_are_the_engines_line() {
        let review = kif("**解析 0 候補1 深さ 2 ノード数 50 評価値 30 読み筋 ▲７六歩(77) △３四歩(33)\n1 ７六歩(77)\n");
        assert!(is_unedited_review(&review, &kif("1 ７六歩(77)\n")));
        assert!(!is_unedited_review(&review, &kif("1 ２六歩(27)\n")));
    }
}
