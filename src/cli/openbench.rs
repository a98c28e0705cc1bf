//! OpenBench's way of writing a command line.

use std::ffi::OsString;

/// OpenBench gives whole USI commands as arguments: `"setoption name N value V" bench quit`. This makes flags of them.
pub fn translate(arguments: Vec<OsString>) -> Vec<OsString> {
    let is_script = |first: &str| first.starts_with("setoption ") || first.starts_with("genfens ");
    let is_bench = matches!(&arguments[..], [_, first, last] if first == "bench" && last == "quit");
    if !is_bench && !arguments.get(1).and_then(|first| first.to_str()).is_some_and(is_script) {
        return arguments;
    }
    let (mut words, mut options) = (arguments[..1].to_vec(), Vec::new());
    for command in arguments[1..].iter().map(|command| command.to_string_lossy()).take_while(|it| it != "quit") {
        match command.strip_prefix("setoption name ").and_then(|rest| rest.split_once(" value ")) {
            Some((name, value)) => options.push(format!("--option={name}={value}").into()),
            None => words.extend(command.split_whitespace().map(OsString::from)),
        }
    }
    // After the subcommand, and before the words that it takes as they come.
    words.splice(words.len().min(2)..words.len().min(2), options);
    words
}
