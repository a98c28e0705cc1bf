//! A scripted server, and the real client.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use idaten::Game;
use tempfile::TempDir;

pub const SECRET: &str = "s3cr3t-w0rd";
const PATIENCE: Duration = Duration::from_secs(60);

/// Waits for something that must happen.
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Some(found) => return found,
            None => assert!(start.elapsed() < PATIENCE, "it never happened"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A running client, and the port that it calls.
pub struct Client {
    listener: TcpListener,
    pub child: Child,
    pub folder: TempDir,
}

/// What a client left behind.
pub struct Remains {
    pub status: i32,
    pub out: String,
    pub error: String,
    pub records: Vec<Game>,
}

impl Client {
    pub fn start(arguments: &str) -> Self {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), TempDir::new().unwrap());
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let usual = "--name me --pause 0.1 --option Threads=1 --option USI_Hash=1 --option DebugLogFile=log \
            --option USI_OwnBook=false";
        let password = if arguments.contains("--extended") { SECRET.into() } else { format!("cup-60-1F,{SECRET}") };
        let mut command = crate::common::idaten();
        // Under `nohup` the client would inherit an ignored hangup.
        #[cfg(unix)]
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        let child = command
            .args(format!("csa --host 127.0.0.1 --port {port} {usual} {arguments}").split_whitespace())
            .env("IDATEN_CSA_PASSWORD", password)
            .current_dir(&folder)
            .stdout(File::create(folder.path().join("out")).unwrap())
            .stderr(File::create(folder.path().join("error")).unwrap())
            .spawn()
            .unwrap();
        Self { listener, child, folder }
    }

    pub fn accept(&self) -> Connection {
        let (stream, _) = eventually(|| self.listener.accept().ok());
        stream.set_nonblocking(false).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Connection(BufReader::new(stream))
    }

    /// Accepts a connection and its login.
    pub fn admit(&self) -> Connection {
        let mut connection = self.accept();
        assert_eq!(connection.read(), format!("LOGIN me cup-60-1F,{SECRET}"));
        connection.send("LOGIN:me OK");
        connection
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    /// Presses Ctrl-C.
    #[cfg(unix)]
    pub fn interrupt(&self) {
        self.signal("INT");
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
    }

    /// Waits for the exit. No test's client may leave the password anywhere, or a control character.
    pub fn finish(&mut self) -> Remains {
        let status = eventually(|| self.child.try_wait().unwrap()).code().unwrap_or(-1);
        let mut paths: Vec<PathBuf> = fs::read_dir(&self.folder).unwrap().map(|file| file.unwrap().path()).collect();
        paths.sort();
        for path in &paths {
            let text = format!("{}{}", path.display(), fs::read_to_string(path).unwrap());
            assert!(!text.contains(&SECRET[..5]) && !text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
        }
        paths.retain(|path| path.extension().is_some_and(|end| end == "csa"));
        let records = paths.iter().flat_map(|path| Game::read_file(path).unwrap()).collect();
        Remains { status, out: self.text("out"), error: self.text("error"), records }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub struct Connection(pub BufReader<TcpStream>);

impl Connection {
    /// `|` separates lines.
    pub fn send(&mut self, lines: &str) {
        self.0.get_mut().write_all(format!("{}\n", lines.replace('|', "\n")).as_bytes()).unwrap();
    }

    /// The next line that is not a keep-alive.
    pub fn read(&mut self) -> String {
        self.0.by_ref().lines().map(Result::unwrap).find(|line| !line.is_empty()).expect("the client hung up")
    }

    /// Offers a game, and starts it once it is agreed to.
    pub fn start(&mut self, offer: Offer) {
        self.send(&offer.text());
        assert_eq!(self.read(), "AGREE");
        self.send(&format!("START:{}", offer.id));
    }

    /// Reads a move, and echoes it with a time.
    pub fn echo(&mut self, time: u32) -> String {
        let mv = self.read().split(',').next().unwrap().to_owned();
        self.send(&format!("{mv},T{time}"));
        mv
    }
}

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub id: &'a str,
    pub turn: char,
    /// More general lines, and the time blocks.
    pub terms: &'a str,
    pub position: &'a str,
}

pub const BLACK: Offer = Offer { id: "g", turn: '+', terms: "BEGIN Time|Total_Time:600|END Time", position: "PI|+" };
pub const WHITE: Offer = Offer { turn: '-', ..BLACK };

impl Offer<'_> {
    pub fn text(self) -> String {
        let Self { id, turn, terms, position } = self;
        let [black, white] = if turn == '+' { ["me", "you"] } else { ["you", "me"] };
        format!(
            "BEGIN Game_Summary|Protocol_Version:1.2|Declaration:Jishogi 1.1|Game_ID:{id}|Name+:{black}|Name-:{white}|\
            Your_Turn:{turn}|Novelty:1|{terms}|BEGIN Position|{position}|END Position|END Game_Summary"
        )
    }
}
