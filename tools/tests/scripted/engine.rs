//! A USI engine that does as its options say, faults included.
//!
//! - `Script`: the word to play at each ply. With none, it plays at random and resigns now and then: more often the
//!   further `Knob` is from 70.
//! - `Guess`: the move to ponder on, instead of the script's next.
//! - `Score`, `Nodes`, `Delay`: what it reports, and the milliseconds that it takes.
//! - `Fault`: what goes wrong in each process's game number `FaultGame`, if the file `$GATE` exists.
//!   With `Once`, the fault removes that file.
//!
//! With `$ID`, it has that name and options for a book. At each `isready`, it says what the file `$SAY` holds.
//! With `$NETWORK`, it is an Idaten whose `network` line is what that file holds.
//! With `$BARE`, it declares no name and no option.
//! It copies its input to `$LOG`. With `$LOCK`, it and a child that ignores `quit` hold that file while they live.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::time::Duration;
use std::{env, process, thread};

use idaten::Position;
use idaten::unstable::Random;

const OPTIONS: &str = "\
option name Threads type spin default 4 min 1 max 4096
option name USI_OwnBook type check default true
option name USI_Ponder type check default true
option name EvalDir type string default <empty>
option name NetworkDelay type spin default 1 min 0 max 1000
option name Script type string default <empty>
option name Guess type string default <empty>
option name Score type spin default 0 min -9999 max 9999
option name Nodes type spin default 0 min 0 max 1000000000
option name Delay type spin default 0 min 0 max 1000000
option name Knob type spin default 70 min 0 max 100
option name Fault type string default <empty>
option name FaultGame type spin default 1 min 1 max 1000
option name Once type check default false";

/// Declared too with `$LIKE_YANEURAOU`.
const CLOCK_OPTIONS: &str = "\
option name MaxMovesToDraw type spin default 0 min 0 max 100000
option name NetworkDelay2 type spin default 1120 min 0 max 10000
option name MinimumThinkingTime type spin default 2000 min 1 max 100000
option name RoundUpToFullSecond type check default true";

/// Declared too with `$ID`.
const BOOK_OPTIONS: &str = "\
option name BookDir type string default book
option name BookFile type string default standard_book.db
option name EvalFile type string default <empty>";

#[derive(Default)]
struct Engine {
    options: HashMap<String, String>,
    games: i64,
}

fn hang() -> ! {
    // Not for ever, in case the runner fails to kill it.
    thread::sleep(Duration::from_secs(300));
    process::exit(0)
}

impl Engine {
    fn text(&self, name: &str) -> &str {
        self.options.get(name).map_or("", String::as_str)
    }

    fn number(&self, name: &str, default: i64) -> i64 {
        self.text(name).parse().unwrap_or(default)
    }

    /// Faults whose names start with `stage` happen now.
    fn misbehave(&self, stage: &str) {
        let Some(fault) = self.text("Fault").strip_prefix(stage) else { return };
        let Some(gate) = env::var_os("GATE").filter(|gate| fs::exists(gate).unwrap()) else { return };
        if self.games != self.number("FaultGame", 1) {
            return;
        }
        if self.text("Once") == "true" {
            fs::remove_file(gate).unwrap();
        }
        let repeat = |bytes: &[u8]| while io::stdout().write_all(bytes).is_ok() {};
        match fault {
            "crash" => {
                eprintln!("out of cheese");
                process::exit(3)
            }
            "orphan" => {
                let child = process::Command::new(env::current_exe().unwrap()).arg("linger").spawn();
                process::exit(if child.is_ok() { 3 } else { 4 })
            }
            "flood" => repeat("info depth 1 nodes 1 pv 7g7f\n".repeat(1000).as_bytes()),
            "endless-line" => repeat(&[b'x'; 8192]),
            "binary" => io::stdout().write_all(b"info string \xff\xfe\x00\x81\n").unwrap(),
            "stderr" => return eprint!("{}", "noise\n".repeat(100_000)),
            _ => assert_eq!(fault, "hang"),
        }
        hang()
    }

    fn answer(&self, position: &Position) -> String {
        self.misbehave("go-");
        thread::sleep(Duration::from_millis(self.number("Delay", 0) as u64));
        println!("info depth 1 score cp {} nodes {} pv rep_draw", self.number("Score", 0), self.number("Nodes", 0));
        if self.text("Script").is_empty() {
            return self.gamble(position);
        }
        let mut words = self.text("Script").split(' ').skip(position.moves().len());
        let word = words.next().unwrap_or("resign");
        match self.options.get("Guess").map(String::as_str).or(words.next()) {
            Some(guess) => format!("{word} ponder {guess}"),
            None => word.into(),
        }
    }

    fn gamble(&self, position: &Position) -> String {
        let knob = self.number("Knob", 70);
        let mut hasher = DefaultHasher::new();
        (position.to_sfen(), knob).hash(&mut hasher);
        let mut random = Random::new(hasher.finish());
        if random.fraction() < 0.05 + (knob - 70).abs() as f64 / 100.0 {
            return "resign".into();
        }
        random.choose(&position.legal_moves()).unwrap().to_string()
    }
}

fn main() {
    let _lock = env::var_os("LOCK").map(|path| File::open(path).inspect(|file| file.lock_shared().unwrap()).unwrap());
    match env::args().nth(1).as_deref() {
        Some("linger") => {
            println!("locked");
            hang()
        }
        Some("die") => return eprintln!("no licence"),
        _ if _lock.is_some() => {
            let mut command = process::Command::new(env::current_exe().unwrap());
            let child = command.arg("linger").stdout(process::Stdio::piped()).stderr(process::Stdio::null()).spawn();
            io::Read::read_exact(&mut child.unwrap().stdout.unwrap(), &mut [0; 7]).unwrap();
        }
        _ => {}
    }
    let mut log = env::var_os("LOG").map(|path| File::options().create(true).append(true).open(path).unwrap());
    let (mut engine, mut position) = (Engine::default(), Position::startpos());
    for line in io::stdin().lines().map_while(Result::ok) {
        if let Some(log) = &mut log {
            log.write_all(format!("{line}\n").as_bytes()).unwrap();
        }
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["usi"] if env::var_os("BARE").is_some() => println!("usiok"),
            ["usi"] if env::var_os("LIKE_YANEURAOU").is_some() => println!("{OPTIONS}\n{CLOCK_OPTIONS}\nusiok"),
            ["usi"] if env::var_os("NETWORK").is_some() => {
                println!("id name Idaten\n{OPTIONS}\noption name LS_BUCKET_MODE type string default <empty>\nusiok")
            }
            ["network"] => println!("network {}", fs::read_to_string(env::var("NETWORK").unwrap()).unwrap()),
            ["usi"] if env::var_os("ID").is_some() => {
                println!("id name {}\n{OPTIONS}\n{BOOK_OPTIONS}\nusiok", env::var("ID").unwrap())
            }
            ["usi"] => println!("id name Scripted\n{OPTIONS}\nusiok"),
            ["setoption", "name", name, "value", ref value @ ..] => {
                drop(engine.options.insert(name.into(), value.join(" ")))
            }
            ["isready"] => {
                engine.games += 1;
                engine.misbehave("ready-");
                let text = env::var_os("SAY").and_then(|path| fs::read_to_string(path).ok());
                text.iter().for_each(|text| println!("info string {text}"));
                println!("readyok");
            }
            ["position", ..] => position = line.parse().unwrap(),
            ["go", "perft", "1"] => println!("Nodes searched: {}", position.legal_moves().len()),
            ["go", "ponder", ..] => {}
            ["go", ..] | ["ponderhit"] => println!("bestmove {}", engine.answer(&position)),
            // This must be thrown away, or the game ends early.
            ["stop"] => println!("bestmove resign"),
            ["quit"] => return,
            _ => {}
        }
    }
}
