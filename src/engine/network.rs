//! Finding and loading the network that the options name.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{EngineError, Options};
use crate::eval::{Evaluation, nnue::Network};

/// A relative path is looked for beside the executable, as YaneuraOu does, and then in the working folder.
pub fn locate(path: impl AsRef<Path>) -> PathBuf {
    let beside = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.join(&path)));
    match beside {
        Some(beside) if beside.exists() || !path.as_ref().exists() => beside,
        _ => path.as_ref().to_owned(),
    }
}

/// The folder of `nn.bin`, if that is where the network comes from.
pub(super) fn folder(options: &Options) -> Option<PathBuf> {
    (options.eval_file.is_empty() && !options.eval_dir.is_empty()).then(|| locate(&options.eval_dir))
}

pub(super) fn path(options: &Options) -> Option<PathBuf> {
    let file = (!options.eval_file.is_empty()).then(|| locate(&options.eval_file));
    file.or_else(|| Some(folder(options)?.join("nn.bin")))
}

/// Tells a file that has been replaced since it was loaded.
type Stamp = (PathBuf, Option<(u64, SystemTime)>);

/// Keeps the last network, so that it is not read again for each game.
#[derive(Default)]
pub(super) struct NetworkCache(Option<(Stamp, Arc<Network>)>);

impl NetworkCache {
    pub fn evaluation(&mut self, options: &Options) -> Result<Evaluation, EngineError> {
        let cached = self.0.take();
        let Some(path) = path(options) else { return Ok(Evaluation::Material) };
        let version = path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let stamp = (path.clone(), version);
        let network = match cached.filter(|(known, _)| *known == stamp) {
            Some((_, network)) => network,
            None => Arc::new(
                Network::load(&path, Default::default())
                    .map_err(|error| EngineError::Network { path, cause: error.to_string() })?,
            ),
        };
        self.0 = Some((stamp, network.clone()));
        Ok(Evaluation::Network { scale: network.scale().unwrap_or(options.fv_scale as i32), network })
    }
}
