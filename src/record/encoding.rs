//! Between bytes and text.

use encoding_rs::{EUC_JP, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

/// An encoding to write in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// With CRLF line endings, as the Windows programs that need it write them.
    ShiftJis,
}

impl Encoding {
    /// As the first line of a file declares it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::ShiftJis => "Shift_JIS",
        }
    }

    /// The bytes, or the first character that they would not give back.
    pub(super) fn encode(self, text: String) -> Result<Vec<u8>, char> {
        if self == Self::Utf8 {
            return Ok(text.into_bytes());
        }
        let text = text.replace('\n', "\r\n");
        let bytes = SHIFT_JIS.encode(&text).0;
        // Comparing finds the characters that are swapped for a look-alike, as well as those that are missing.
        let back = SHIFT_JIS.decode_without_bom_handling(&bytes).0;
        let lost = text.chars().zip(back.chars()).find(|(before, after)| before != after);
        lost.map_or_else(|| Ok(bytes.to_vec()), |(letter, _)| Err(letter))
    }
}

/// A file's text, with `\n` for every line ending.
pub struct Decoded {
    pub text: String,
    /// The encoding's name, if some bytes were not valid in it and became U+FFFD.
    pub damaged: Option<&'static str>,
}

/// Declarations in the text are not trusted: they survive conversion to another encoding.
pub fn decode(bytes: &[u8]) -> Decoded {
    let encoding = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding,
        None if !bytes.contains(&0) && str::from_utf8(bytes).is_ok() => UTF_8,
        None => likeliest(bytes),
    };
    let (text, had_errors) = encoding.decode_with_bom_removal(bytes);
    // Files joined end to end have marks in the middle, and DOS ended files with control-Z.
    let text =
        text.trim_end_matches(['\0', '\u{1a}']).replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
    Decoded { text, damaged: had_errors.then(|| encoding.name()) }
}

fn likeliest(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    // A long run of ASCII says nothing, so the sample starts near the first other byte, on an even offset.
    let first = bytes.iter().position(|&byte| byte == 0 || !byte.is_ascii()).unwrap_or(0).saturating_sub(256) & !1;
    let sample = &bytes[first..bytes.len().min(first + (1 << 16))];
    let score = |encoding: &&'static encoding_rs::Encoding| -> i32 {
        encoding.decode_without_bom_handling(sample).0.chars().map(likelihood).sum()
    };
    // The last wins a tie.
    [UTF_16BE, UTF_16LE, EUC_JP, SHIFT_JIS, UTF_8].into_iter().max_by_key(score).unwrap_or(UTF_8)
}

/// How much a character suggests that a record was decoded rightly.
fn likelihood(letter: char) -> i32 {
    match letter {
        '\t' | '\n' | '\r' | ' '..='~' => 1,
        '\u{3000}'..='\u{30ff}' | '！'..='～' => 3,
        // Half-width kana and private characters are what other encodings look like as Shift_JIS.
        '\u{ff61}'..='\u{ff9f}' | '\u{e000}'..='\u{f8ff}' => -1,
        _ if letter == char::REPLACEMENT_CHARACTER || letter.is_control() => -4,
        _ if "▲△☗☖一二三四五六七八九歩香桂銀金角飛玉王馬龍竜成打同先後手".contains(letter) => {
            4
        }
        _ => 0,
    }
}
