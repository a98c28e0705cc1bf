//! Finding and loading the network that the options name.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{EngineError, Options};
use crate::eval::Evaluation;
use crate::eval::nnue::{Network, ShapeHint};

/// The value of `EvalFile` that asks for no network.
const MATERIAL: &str = "<material>";
static BUILT_IN: &[u8] = include_bytes!(env!("IDATEN_NETWORK"));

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

/// `None` for the built-in network.
fn path(options: &Options) -> Option<PathBuf> {
    let file = (!options.eval_file.is_empty()).then(|| locate(&options.eval_file));
    file.or_else(|| Some(folder(options)?.join("nn.bin")))
}

/// Tells a file that has been replaced since it was loaded, or is to be read as another shape.
type Stamp = (Option<PathBuf>, Option<(u64, SystemTime)>, ShapeHint);

/// Keeps the last network, so that it is not read again for each game.
#[derive(Default)]
pub(super) struct NetworkCache(Option<(Stamp, Arc<Network>)>);

impl NetworkCache {
    pub fn evaluation(&mut self, options: &Options) -> Result<Evaluation, EngineError> {
        let cached = self.0.take();
        if options.eval_file == MATERIAL {
            return Ok(Evaluation::Material);
        }
        let path = path(options);
        let version = path.as_ref().and_then(|path| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok());
        let stamp = (path.clone(), version, options.eval_shape);
        let network = match cached.filter(|(known, _)| *known == stamp) {
            Some((_, network)) => network,
            None => {
                let load = |path| Network::load(path, options.eval_shape);
                let loaded = path.as_deref().map_or_else(|| Network::from_bytes(BUILT_IN), load);
                let path = path.unwrap_or_else(|| "<built-in>".into());
                Arc::new(loaded.map_err(|error| EngineError::Network { path, cause: error.to_string() })?)
            }
        };
        self.0 = Some((stamp, network.clone()));
        Ok(Evaluation::Network { scale: network.scale().unwrap_or(options.fv_scale as i32), network })
    }
}

/// For people to read.
pub(super) fn describe(evaluation: &Evaluation, options: &Options) -> String {
    match (evaluation, path(options)) {
        (Evaluation::Material, _) => evaluation.to_string(),
        (_, Some(path)) => format!("{evaluation} from {}", path.display()),
        (Evaluation::Network { network, .. }, None) => format!("built-in {}", network.shape()),
    }
}
