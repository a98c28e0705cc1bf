//! Carrying out the console's commands.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::command::Command;
use super::engine::ConsoleEngine;
use super::game::Game;
use super::view;
use crate::board::{Declaration, Ending, Outcome};
use crate::cli::language::error_text;
use crate::cli::show::mate_text;
use crate::cli::{input, save};
use crate::engine::files::read_record;
use crate::mate::MateVerdict;
use crate::messages::{Message, message};
use crate::play::Decision;
use crate::record::{Format, Record, header};
use crate::sys::file::WriteLock;
use crate::types::{Color, Move};

#[derive(PartialEq, Eq)]
pub enum Flow {
    Continue,
    Quit,
}

pub struct Session<'a> {
    game: Game,
    engine: ConsoleEngine,
    /// The side that the engine plays, if any.
    opponent: Option<Color>,
    /// The side at the bottom of the board.
    bottom: Color,
    /// The last file saved, with its moves and bytes. `save` may overwrite it if it is unchanged and no move would be
    /// lost.
    last_saved: Option<(PathBuf, Vec<Move>, Vec<u8>)>,
    out: &'a mut dyn Write,
}

impl<'a> Session<'a> {
    pub fn open(game: Game, engine: ConsoleEngine, out: &'a mut dyn Write) -> Result<Self> {
        let mut session = Self { game, engine, opponent: None, bottom: Color::Black, last_saved: None, out };
        session.show_board()?;
        session.say(message!("console-welcome"))?;
        Ok(session)
    }

    pub fn prompt(&self) -> String {
        let position = self.game.position();
        format!("{} {}> ", position.ply(), self.engine.language.say(position.side_to_move()))
    }

    fn say(&mut self, message: Message) -> Result<()> {
        Ok(writeln!(self.out, "{}", self.engine.language.say(message))?)
    }

    /// Runs a command or plays moves. A bad line gets a message, and only a failure to print is an error.
    pub fn execute_line(&mut self, line: &str) -> Result<Flow> {
        let line = line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        let result = match Command::parse(line) {
            _ if line.is_empty() => Ok(()),
            Ok(Some(Command::Quit)) => return Ok(Flow::Quit),
            Ok(Some(command)) => self.execute(command),
            Ok(None) => self.enter_moves(line),
            Err(error) => Err(error),
        };
        self.out.flush()?;
        match result {
            Err(error)
                if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) =>
            {
                return Err(error);
            }
            Err(error) => note!("{}", error_text(&error, self.engine.language)),
            Ok(()) => {}
        }
        Ok(Flow::Continue)
    }

    /// Prints the lines that would be lost, so that they can be loaded again.
    pub fn close(&mut self) -> Result<()> {
        let lines: Vec<String> = self.game.unsaved().map(|line| line.to_usi()).collect();
        lines.iter().try_for_each(|line| self.say(message!("console-not-saved", line = line)))
    }

    fn execute(&mut self, command: Command) -> Result<()> {
        let (position, language) = (self.game.position(), self.engine.language);
        match command {
            Command::Help | Command::Quit => self.say(message!("console-help"))?,
            Command::Handicaps => write!(self.out, "{}", view::handicaps())?,
            Command::Moves => write!(self.out, "{}", view::legal_moves(&self.game, language))?,
            Command::Record => write!(self.out, "{}", view::columns(&view::history(&position), 26))?,
            Command::Sfen => writeln!(self.out, "sfen {}\n{}", position.to_sfen(), position.to_usi())?,
            Command::Board => self.show_board()?,
            Command::Flip => {
                self.bottom = !self.bottom;
                self.show_board()?;
            }
            Command::Undo(count) => self.step(count, Game::undo, message!("console-no-undo"))?,
            Command::Redo(count) => self.step(count, Game::redo, message!("console-no-redo"))?,
            Command::Goto(ply) => {
                self.game.go_to(ply);
                self.show_board()?;
            }
            Command::New(handicap) => self.start(Record::new(handicap.board(), 1))?,
            Command::Load(source) => {
                ensure!(!input::is_stream(&source), message!("console-no-stdin"));
                let record = input::first_game(&source)?;
                self.opponent = None;
                self.start(record)?;
            }
            Command::Save { path, replaces } => self.save(&path, replaces)?,
            Command::Play(color) => {
                (self.opponent, self.bottom) = (Some(!color), color);
                self.reply_and_show()?;
            }
            Command::Study => self.opponent = None,
            Command::Go => {
                self.check_playable()?;
                let is_ours = self.opponent != Some(position.side_to_move());
                self.play_engine_move()?;
                if is_ours { self.reply_and_show()? } else { self.show_board()? }
            }
            Command::Time(time) => self.engine.move_time = time,
            Command::Resign => self.end(Ending::Resignation)?,
            Command::Declare => {
                let wins = position.declaration(self.engine.rules().entering_king) == Declaration::Win;
                ensure!(wins, message!("console-no-declaration"));
                self.end(Ending::Declaration)?;
            }
            Command::Analyse { lines, time } => {
                self.check_playable()?;
                let show = |progress: &_| view::analysis(&self.game, progress, language);
                writeln!(self.out, "{}", show(&self.engine.analyse(&position, lines, time, show)?))?;
            }
            Command::Mate(time) => {
                let report = self.engine.solve(&position, time)?;
                self.say(mate_text(&report))?;
                if let MateVerdict::Mate { moves, .. } = &report.verdict {
                    writeln!(self.out, "{}\n{}", self.game.write(moves).join(" "), report.verdict)?;
                }
            }
            Command::Set { name, value } => self.engine.set(&name, &value)?,
        }
        Ok(())
    }

    fn enter_moves(&mut self, line: &str) -> Result<()> {
        // Japanese notation may have spaces within a move, but then has a mark before each of several.
        let marked = line.replace(['▲', '☗'], "\n▲").replace(['△', '☖'], "\n△");
        let is_between = |letter: char| letter == '\n' || (line.is_ascii() && letter.is_whitespace());
        let mut count = 0;
        let result = marked.split(is_between).filter(|text| !text.is_empty()).try_for_each(|text| {
            self.check_playable()?;
            self.play(self.game.read(text.trim())?);
            count += 1;
            Ok(())
        });
        match result {
            Ok(()) => self.reply_and_show(),
            Err(error) if count > 0 => self.show_board().and(Err(error)),
            Err(error) => Err(error),
        }
    }

    /// Play may go on after a resignation, but not after an outcome by the rules.
    fn check_playable(&self) -> Result<()> {
        match self.game.position().outcome(self.engine.rules()) {
            Some(outcome) => bail!(message!("console-game-over").with("outcome", outcome)),
            None => Ok(()),
        }
    }

    fn play(&mut self, mv: Move) {
        self.game.play(mv);
        if let Some(outcome) = self.game.position().outcome(self.engine.rules()) {
            self.game.end(outcome);
        }
    }

    fn end(&mut self, ending: Ending) -> Result<()> {
        self.check_playable()?;
        let us = self.game.position().side_to_move();
        ensure!(self.opponent != Some(us), message!("console-engines-turn"));
        let outcome = Outcome::implied(ending, us);
        self.game.end(outcome);
        self.say(message!("console-state").with("state", outcome))
    }

    /// Lets the engine move if it is its turn, and shows the board.
    fn reply_and_show(&mut self) -> Result<()> {
        let is_its_turn = self.opponent == Some(self.game.position().side_to_move());
        if is_its_turn && self.check_playable().is_ok() {
            self.play_engine_move()?;
        }
        self.show_board()
    }

    fn play_engine_move(&mut self) -> Result<()> {
        let position = self.game.position();
        let (us, name) = (position.side_to_move(), self.engine.name());
        let headers = &mut self.game.record.headers;
        if self.opponent == Some(us) && headers.get(header::PLAYERS[us]).is_none() {
            headers.set(header::PLAYERS[us], &name);
        }
        match self.engine.decide(&position)?.decision {
            Decision::Play { mv, .. } => {
                self.say(message!(
                    "console-plays",
                    name = name,
                    r#move = format!("{} {mv}", self.game.write(&[mv]).concat())
                ))?;
                self.play(mv);
            }
            Decision::Resign => self.game.end(Outcome::implied(Ending::Resignation, us)),
            Decision::Declare => self.game.end(Outcome::implied(Ending::Declaration, us)),
        }
        Ok(())
    }

    /// Undo or redo. Against the engine, each step goes on to the user's own turn.
    fn step(&mut self, count: usize, step: fn(&mut Game) -> bool, refusal: Message) -> Result<()> {
        for done in 0..count {
            if !step(&mut self.game) {
                ensure!(done > 0, refusal);
                break;
            }
            if self.opponent == Some(self.game.position().side_to_move()) {
                step(&mut self.game);
            }
        }
        self.show_board()
    }

    fn start(&mut self, record: Record) -> Result<()> {
        self.close()?;
        (self.game, self.last_saved) = (Game::new(record), None);
        self.engine.new_game()?;
        self.reply_and_show()
    }

    fn save(&mut self, path: &Path, replaces: bool) -> Result<()> {
        let format = Format::named(path).context(message!("console-bad-extension"))?;
        let holds_all = matches!(format, Format::Kif | Format::Ki2 | Format::Jkf);
        let record = match format {
            _ if holds_all => self.game.record.clone(),
            Format::Csa | Format::Usi => self.game.with_current_line_as_main(),
            _ => Record::from_position(&self.game.position()),
        };
        let moves = record.to_position().moves().to_vec();
        let claim = WriteLock::named(path, [], replaces).with_context(|| save::cannot_write(path))?;
        let loses_nothing = |(last, old, bytes): &(PathBuf, Vec<Move>, Vec<u8>)| {
            last == path && (holds_all || moves.starts_with(old)) && save::has_bytes(path, bytes)
        };
        if claim.has_content() && !self.last_saved.as_ref().is_some_and(loses_nothing) {
            let (name, games) = (input::name(path), read_record(path).map_or(0, |old| old.games.len()));
            ensure!(games < 2, message!("console-several-games", name = name, games = games));
            ensure!(replaces, message!("console-exists", name = name));
        }
        let bytes = save::encode(&[record], format, path)?;
        claim.replace(|out| out.write_all(&bytes)).with_context(|| save::cannot_write(path))?;
        if !matches!(format, Format::Sfen | Format::Bod) {
            self.game.mark_saved(holds_all);
        }
        self.last_saved = Some((path.into(), moves, bytes));
        self.say(message!("console-saved", path = path.display()))
    }

    fn show_board(&mut self) -> Result<()> {
        let position = self.game.position();
        let has_styles = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let last = view::history(&position).pop().map_or(String::new(), |text| format!("{text}. "));
        let state = match self.game.outcome(self.engine.rules()) {
            Some(outcome) => outcome.into(),
            None if position.in_check() => message!("to-move-in-check").with("side", position.side_to_move()),
            None => message!("to-move").with("side", position.side_to_move()),
        };
        write!(self.out, "{}{last}", view::board(&position, self.bottom, has_styles, self.engine.language))?;
        self.say(message!("console-state").with("state", state))
    }
}
