//! JKF's flat values.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use crate::record::csa::words::{PIECES, parse_piece};
use crate::record::text::seconds;
use crate::types::{Color, PieceKind, Square, text::quote};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Player(pub Color);

impl TryFrom<u8> for Player {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Color::ALL.get(usize::from(number)).copied().map(Self).ok_or("a colour is 0 or 1")
    }
}

impl From<Player> for u8 {
    fn from(player: Player) -> Self {
        player.0 as Self
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
pub struct Kind(pub PieceKind);

impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        parse_piece(&name).map(Self).ok_or_else(|| format!("{} is not a piece", quote(&name)))
    }
}

impl From<Kind> for &'static str {
    fn from(kind: Kind) -> Self {
        PIECES[kind.0]
    }
}

/// A square, or zeroes for the hand.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    x: u8,
    y: u8,
}

impl Point {
    pub const HAND: Self = Self { x: 0, y: 0 };

    pub fn of(square: Square) -> Self {
        Self { x: square.file(), y: square.rank() }
    }

    pub fn square(self) -> Option<Square> {
        Square::new(self.x, self.y)
    }
}

#[derive(Serialize, Deserialize)]
pub struct JsonMove {
    pub color: Option<Player>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Point>,
    pub to: Option<Point>,
    pub piece: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promote: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capture: Option<Kind>,
    /// Letters from [`SIDES`] and [`MOTIONS`], or [`DROP`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative: Option<String>,
}

pub const SIDES: [char; 3] = ['L', 'C', 'R'];
pub const MOTIONS: [char; 3] = ['U', 'M', 'D'];
pub const DROP: char = 'H';

/// The total is written for other programs, and not read.
#[derive(Deserialize)]
pub struct Times {
    pub now: Option<Clock>,
}

#[derive(Deserialize)]
pub struct Clock {
    h: Option<f64>,
    m: Option<f64>,
    s: Option<f64>,
}

impl Clock {
    pub fn duration(&self) -> Option<Duration> {
        seconds([self.h, self.m, self.s].iter().fold(0.0, |sum, part| sum * 60.0 + part.unwrap_or(0.0)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Initial {
    pub preset: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<State>,
}

/// The preset of a start that has `data`.
pub const OTHER: &str = "OTHER";

#[derive(Serialize, Deserialize)]
pub struct State {
    pub color: Player,
    /// By file, then rank.
    pub board: [[Cell; 9]; 9],
    pub hands: [BTreeMap<Kind, u8>; 2],
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cell {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Player>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
}
