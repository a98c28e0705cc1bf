//! What a check of a composed problem finds. docs/mate.md has the definitions.

use crate::messages::Message;
use crate::types::Move;

/// A way in which a problem is at fault, or is less than perfect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// 不詰: a defence escapes.
    NoMate,
    /// 駒余り: the attacker ends with a piece in hand.
    Leftover,
    /// 余詰: another check also mates.
    Cook,
    /// 早詰: a cook that is shorter than the composer's line.
    ShorterMate,
    /// 手順前後: a cook that plays a later move of the line first.
    MoveOrder,
    /// 変長: a defence lasts longer than the composer's.
    LongerDefence,
    /// 最終手余詰: another mate at the last move.
    LastMove,
    /// 成・不成非限定: the same move with or without promotion, and then the same play.
    Promotion,
    /// 場所非限定: the same piece at another distance, and then the same play.
    Distance,
    /// 迂回手順: a check that mates only by coming back to the main line.
    Detour,
    /// 変同: another defence lasts as long, and also leaves no piece.
    EqualDefence,
    /// 合駒非限定: the same, by another piece dropped on the same square.
    Interposition,
    /// The move was neither proved nor refuted in the time.
    Undecided,
}

impl FindingKind {
    /// As in `idaten mate --json`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoMate => "no-mate",
            Self::Leftover => "leftover",
            Self::Cook => "cook",
            Self::ShorterMate => "shorter-mate",
            Self::MoveOrder => "move-order",
            Self::LongerDefence => "longer-defence",
            Self::LastMove => "last-move",
            Self::Promotion => "promotion",
            Self::Distance => "distance",
            Self::Detour => "detour",
            Self::EqualDefence => "equal-defence",
            Self::Interposition => "interposition",
            Self::Undecided => "undecided",
        }
    }

    /// Whether it makes a problem unsound.
    pub fn is_fault(self) -> bool {
        use FindingKind::*;
        matches!(self, NoMate | Leftover | Cook | ShorterMate | MoveOrder | LongerDefence)
    }
}

impl From<FindingKind> for Message {
    fn from(kind: FindingKind) -> Self {
        Self::new(format!("finding-{}", kind.name()))
    }
}

/// A line that leaves the main line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// How many moves of the main line come before it.
    pub after: usize,
    /// To a mate, or only the first move if none is known. It is empty for a finding about the position itself.
    pub moves: Vec<Move>,
}

/// One thing that a check has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub kind: FindingKind,
    pub branch: Branch,
}

/// The verdict of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Soundness {
    /// Every other move on the main line is decided, and none is a fault.
    Sound,
    Unsound,
    Undecided,
}

impl Soundness {
    /// As in `idaten mate --json`.
    pub fn name(self) -> &'static str {
        ["sound", "unsound", "undecided"][self as usize]
    }
}

impl From<Soundness> for Message {
    fn from(soundness: Soundness) -> Self {
        Self::new(format!("soundness-{}", soundness.name()))
    }
}

/// Whether a problem is sound, and why not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProblemCheck {
    pub soundness: Soundness,
    /// The line that was checked: the composer's, or else the solution.
    pub main_line: Vec<Move>,
    /// Every check that is proved to mate at the attacker's first turn, at any length.
    pub first_moves: Vec<Move>,
    /// In the order of the main line.
    pub findings: Vec<Finding>,
    /// The other defences that are neither futile nor findings, each with its mate.
    pub variations: Vec<Branch>,
}

impl ProblemCheck {
    /// With no line to check.
    pub(super) fn bare(soundness: Soundness) -> Self {
        let (main_line, first_moves, findings, variations) = Default::default();
        Self { soundness, main_line, first_moves, findings, variations }
    }

    pub(super) fn add(&mut self, kind: FindingKind, after: usize, moves: Vec<Move>) {
        self.findings.push(Finding { kind, branch: Branch { after, moves } });
    }

    pub(super) fn has(&self, is_wanted: impl Fn(FindingKind) -> bool) -> bool {
        self.findings.iter().any(|finding| is_wanted(finding.kind))
    }
}
