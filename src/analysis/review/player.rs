//! Where one player loses their points, over many reviews. It reads their JSON, which is what gets stored.

use serde::de::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::board::Board;
use crate::types::{Bitboard, Color, PieceKind};

/// The opening ends after this ply, or once this many pieces are engaged. The endgame starts once this many have been.
const OPENING_PLIES: u32 = 50;
const MIDDLE_GAME_ENGAGED: u32 = 2;
const ENDGAME_ENGAGED: u32 = 6;
const MISSED_MATES: usize = 3;

#[derive(Serialize)]
pub struct PlayerSummary {
    pub name: String,
    pub games: usize,
    pub wins: usize,
    pub losses: usize,
    /// A move that misses a mate counts in the last alone.
    pub phases: [Phase; 4],
    /// Worst first, without the inaccuracies.
    pub mistakes: Vec<Mistake>,
}

#[derive(Serialize)]
pub struct Phase {
    pub name: &'static str,
    pub moves: usize,
    /// The sum of the win rates that they gave away.
    pub loss: f64,
    pub faults: usize,
}

/// A position to try again.
#[derive(Serialize)]
pub struct Mistake {
    pub source: String,
    pub ply: u32,
    pub sfen: String,
    pub phase: &'static str,
    pub played: String,
    pub played_japanese: String,
    pub loss: f64,
    pub best: Vec<String>,
    pub best_japanese: Vec<String>,
}

#[derive(Deserialize)]
struct ReviewedGame {
    source: String,
    black: Option<String>,
    white: Option<String>,
    #[serde(default)]
    outcome: Value,
    start: Analysed,
    moves: Vec<Played>,
}

#[derive(Deserialize)]
struct Played {
    ply: u32,
    color: String,
    usi: String,
    japanese: String,
    loss: f64,
    mark: Option<String>,
    missed_mate: Option<u32>,
    after: Analysed,
}

#[derive(Deserialize)]
struct Analysed {
    sfen: String,
    score: Value,
    best: Vec<String>,
    best_japanese: Vec<String>,
}

/// Whether a record's player is this one. Case, spaces and a rating in brackets after the name do not count.
pub fn is_named(player: Option<&str>, name: &str) -> bool {
    let plain = |name: &str| name.split_whitespace().collect::<String>().to_lowercase();
    player.is_some_and(|player| {
        plain(player) == plain(name)
            || player.split_once(['(', '（']).is_some_and(|(bare, _)| plain(bare) == plain(name))
    })
}

impl PlayerSummary {
    pub fn of(reviews: &Value, name: &str) -> serde_json::Result<Self> {
        let phases = ["opening", "middle-game", "endgame", "missed-mates"].map(|name| Phase {
            name,
            moves: 0,
            loss: 0.0,
            faults: 0,
        });
        let mut summary = Self { name: name.into(), games: 0, wins: 0, losses: 0, phases, mistakes: Vec::new() };
        for game in Vec::<ReviewedGame>::deserialize(&reviews["games"])? {
            for (color, player) in [("black", &game.black), ("white", &game.white)] {
                if is_named(player.as_deref(), name) {
                    summary.add(&game, color)?;
                }
            }
        }
        // A missed mate may cost no win rate, and is still the plainest lesson.
        let weight = |mistake: &Mistake| mistake.loss + f64::from(mistake.phase == summary.phases[MISSED_MATES].name);
        summary.mistakes.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        Ok(summary)
    }

    fn add(&mut self, game: &ReviewedGame, color: &str) -> serde_json::Result<()> {
        // Some records stop at the mate, with no word of it.
        let mate = game.moves.last().map(|last| &last.after.score).filter(|score| score["mate"] == 0);
        let winner = game.outcome["winner"].as_str().or_else(|| mate?["winner"].as_str());
        self.games += 1;
        self.wins += usize::from(winner == Some(color));
        self.losses += usize::from(winner.is_some_and(|winner| winner != color));
        let (mut before, mut most_engaged) = (&game.start, 0);
        for played in &game.moves {
            most_engaged = most_engaged.max(engaged(&Board::from_sfen(&before.sfen).map_err(Error::custom)?.0));
            let phase = &mut self.phases[match most_engaged {
                _ if played.missed_mate.is_some() => MISSED_MATES,
                ENDGAME_ENGAGED.. => 2,
                _ => usize::from(most_engaged >= MIDDLE_GAME_ENGAGED || played.ply > OPENING_PLIES),
            }];
            if played.color == color {
                (phase.moves, phase.loss) = (phase.moves + 1, phase.loss + played.loss);
                phase.faults += usize::from(played.mark.is_some() || played.missed_mate.is_some());
                let is_grave =
                    played.missed_mate.is_some() || played.mark.as_ref().is_some_and(|mark| mark != "inaccuracy");
                self.mistakes.extend((is_grave && !before.best.is_empty()).then(|| Mistake {
                    source: game.source.clone(),
                    ply: played.ply,
                    sfen: before.sfen.clone(),
                    phase: phase.name,
                    played: played.usi.clone(),
                    played_japanese: played.japanese.clone(),
                    loss: played.loss,
                    best: before.best.clone(),
                    best_japanese: before.best_japanese.clone(),
                }));
            }
            before = &played.after;
        }
        Ok(())
    }
}

/// The pieces in the enemy's camp, and those in hand but pawns and bishops, which openings exchange.
fn engaged(board: &Board) -> u32 {
    let of = |color| {
        let held = board.hand(color).piece_count() - u32::from(board.hand(color).count(PieceKind::Bishop));
        held + (board.pieces(color) & Bitboard::promotion_zone(color)).len()
    };
    Color::ALL.into_iter().map(of).sum()
}
