//! An engine's fingerprint, for resuming and merging: content hashes instead of paths.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Edition, Engine, Limit};
use crate::hash::hash_files;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    pub id: String,
    /// Hashes are written `sha256:HEX`.
    pub binary: String,
    /// The programs that it starts, if it is a wrapper. The first two editions lack this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    /// An argument that names a file is replaced by the file's hash.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// An option that names a network or a book, even by default, has the file's hash as its value.
    pub options: BTreeMap<String, String>,
    /// What an Idaten says of the network that it has loaded: its hash, shape and scale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<String>,
    /// The hashes of its option files and progress weights, by their names. The first edition has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side_files: Option<BTreeMap<String, String>>,
    /// The hashes of the files that its book may be: none while the book is off. The first two editions lack this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub books: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restarts: bool,
    pub limit: Limit,
    pub ponder: bool,
    pub margin_ms: u64,
}

impl Identity {
    pub fn edition(&self) -> Edition {
        match (&self.side_files, &self.books) {
            (None, _) => Edition::First,
            (_, None) => Edition::Second,
            _ => Edition::Third,
        }
    }
}

impl Engine {
    pub fn identity(&self) -> Result<Identity> {
        let spec = &self.spec;
        let (dir, files) = (spec.working_dir(), self.recorded_files()?);
        let mut options: BTreeMap<_, _> = spec.options.iter().cloned().collect();
        for (name, files) in &files.named {
            options.insert(name.clone(), hash_files(files)?);
        }
        let side_files = files.side_files.iter().map(|(name, files)| Ok((name.clone(), hash_files(files)?)));
        let books = files.books.iter().map(|book| hash_files(&[book]));
        let argument =
            |arg: &String| if dir.join(arg).is_file() { hash_files(&[dir.join(arg)]) } else { Ok(arg.clone()) };
        Ok(Identity {
            name: self.name.clone(),
            id: self.id.clone(),
            binary: hash_files(&[&self.binary])?,
            programs: files.programs.iter().map(|program| hash_files(&[program])).collect::<Result<_>>()?,
            args: spec.args.iter().map(argument).collect::<Result<_>>()?,
            env: spec.env.clone(),
            options,
            network: self.network.clone(),
            side_files: (spec.edition >= Edition::Second).then(|| side_files.collect::<Result<_>>()).transpose()?,
            books: (spec.edition >= Edition::Third).then(|| books.collect::<Result<_>>()).transpose()?,
            restarts: spec.restarts,
            limit: spec.limit,
            ponder: spec.ponder,
            margin_ms: spec.margin.as_millis() as u64,
        })
    }
}
