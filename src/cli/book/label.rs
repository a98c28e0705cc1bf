//! The label that names the network behind a book's values. It is a comment at the top of a text book, or in the side
//! file of a YBB book, which holds no comments.

use std::collections::HashSet;

use crate::analysis::book::MARK;
use crate::book::Added;

pub fn label_for(network: &str) -> String {
    format!("{MARK}network {network}")
}

/// The network that a comment names, if it is a label.
pub fn network_of(comment: &str) -> Option<&str> {
    comment.strip_prefix(&label_for(""))
}

pub fn label(comments: &[String]) -> Option<&String> {
    comments.iter().find(|line| network_of(line).is_some())
}

/// That of several books as one. A book with no values has no say.
pub fn merged_label(books: &[Added]) -> Option<String> {
    let labels = HashSet::<_>::from_iter(books.iter().filter(|it| it.has_values).map(|it| label(&it.comments)));
    if labels.len() > 1 {
        note!("warning: these books do not all name one network, so their values may not be comparable");
        return Some(label_for("(several)"));
    }
    labels.into_iter().next()?.cloned()
}
