//! `idaten net add` and `idaten net install`. A network is put together and loaded in a scratch folder, and only then
//! moved into the store.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::check::{self, parse_shape};
use super::{archive, download};
use crate::engine::networks::{FILE_NAMES, Installed, Loaded, LockedStore, PROGRESS_FILE, RECORD, Request, Store};
use crate::eval::nnue::ShapeHint;
use crate::play::{Catalogue, EngineError, Name};
use crate::sys::Sha256;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "FILE_OR_FOLDER_OR_ARCHIVE")]
    path: PathBuf,
    /// What to call it [default: its published name, or else its file's]
    #[arg(long)]
    name: Option<Name>,
    /// All or part of its shape, where the file does not tell it. The answer is remembered
    #[arg(long, value_parser = parse_shape)]
    shape: Option<ShapeHint>,
    /// Its progress weights [default: the progress.bin beside it]
    #[arg(long, value_name = "FILE")]
    progress: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, store: &Store, catalogue: &Catalogue, out: &mut dyn Write) -> Result<()> {
    let path = arguments.path.canonicalize().with_context(|| format!("cannot read {}", arguments.path.display()))?;
    let locked = lock(store)?;
    let (mut request, licences) = request_for(&path, arguments.shape.unwrap_or_default(), &locked)?;
    if let Some(progress) = &arguments.progress {
        ensure!(progress.is_file(), "--progress {} is not a file", progress.display());
        request.progress = std::path::absolute(progress)?.to_str().context("--progress is not Unicode")?.into();
    }
    let loaded = load(&request, &arguments.path.display().to_string(), catalogue, store)?;
    let name = match (&arguments.name, store.find(loaded.sha256()?)) {
        (Some(name), _) => name.clone(),
        (None, Some((name, _))) => name,
        (None, None) => {
            let name = loaded.known.as_ref().map_or_else(|| name_from(&path), |known| known.name.clone());
            let is_taken = name == Name::built_in() || store.folder(&name).exists();
            if is_taken { format!("{name}-{}", loaded.sha256()?.short()).parse()? } else { name }
        }
    };
    save_to_store(&locked, store, &name, &loaded, &licences, path.display().to_string(), out)
}

pub fn install(store: &Store, catalogue: &Catalogue, name: &Name, out: &mut dyn Write) -> Result<()> {
    let offered: Vec<&str> =
        catalogue.networks.iter().filter(|it| it.offer().is_some()).map(|it| it.name.as_str()).collect();
    let known = catalogue.networks.iter().find(|known| known.name == *name);
    let known = known.with_context(|| format!("the catalogue has no {name}; it offers: {}", offered.join(", ")))?;
    let page = known.page.as_deref().unwrap_or("its publisher");
    let Some((licence, archive)) = known.offer() else {
        let cause = if known.licence.is_none() { "has no stated licence" } else { "has no direct address" };
        bail!("{name} {cause}, so Idaten does not download it. Get it from {page}, then run: idaten net add FILE");
    };
    let locked = lock(store)?;
    ensure_free(store, name, &known.sha256)?;
    note!("{name} is published under the licence {licence}: see {page}\ndownloading {}", archive.url);

    let file = locked.scratch("download")?.join("archive");
    download::fetch(&archive.url, &file).with_context(|| format!("cannot download {}", archive.url))?;
    let verify = |what: &str, found: &Sha256, expected: &Sha256| {
        ensure!(
            found == expected,
            "{what} has the SHA-256 {found}, and the catalogue expects {expected}. Nothing was installed. The download \
            may be damaged, or the catalogue wrong: get {} yourself, check it against what its publisher says, and \
            run: idaten net add FILE",
            archive.url
        );
        Ok(())
    };
    verify("the download", &Sha256::of_file(&file)?, &archive.sha256)?;
    let (request, licences) = request_for(&file, ShapeHint::default(), &locked)?;
    verify("the network in the download", &Sha256::of_file(&request.path)?, &known.sha256)?;
    let mut loaded = load(&request, &archive.url, catalogue, store)?;
    loaded.published_scale = loaded.published_scale.or(known.fv_scale);
    loaded.known = Some(known.clone());
    save_to_store(&locked, store, name, &loaded, &licences, archive.url.clone(), out)
}

/// Finds the network in a file, a folder or an archive, and the licences that come with it.
fn request_for(path: &Path, shape: ShapeHint, locked: &LockedStore) -> Result<(Request, Vec<PathBuf>)> {
    let files_in = |folder: &Path| -> Vec<PathBuf> {
        // A publisher's archive unpacks to the network's folder, or to one a little above it.
        let entries = walkdir::WalkDir::new(folder).max_depth(3).sort_by_file_name().into_iter().flatten();
        entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file()).collect()
    };
    let (mut warnings, mut files) = (Vec::new(), Vec::new());
    let request = if archive::is_archive(path) {
        let mut unpack = |scratch: &str, also: Option<&Path>| -> Result<Request> {
            let folder = locked.scratch(scratch)?;
            let found = archive::unpack(path, &folder, also).context("cannot unpack the archive")?;
            (warnings, files) = (Vec::new(), files_in(&folder));
            Ok(Request::for_path(&found, shape, &mut warnings))
        };
        let request = unpack("unpacked", None)?;
        let named = PathBuf::from(request.progress.replace('\\', "/"));
        match named.file_name().filter(|_| named.components().count() > 1) {
            // `eval_options.txt` names progress weights in another folder, so unpack again to get them.
            Some(name) => {
                let inside = PathBuf::from_iter(named.components().filter(|it| matches!(it, Component::Normal(_))));
                Request { progress: name.to_string_lossy().into(), ..unpack("unpacked-again", Some(&inside))? }
            }
            None => request,
        }
    } else if path.is_dir() {
        files = files_in(path);
        let names: Vec<&Path> = files.iter().map(|file| file.strip_prefix(path).unwrap_or(file)).collect();
        let found = archive::sole_network(&names).with_context(|| path.display().to_string())?;
        Request::for_path(&files[found], shape, &mut warnings)
    } else {
        Request::for_path(path, shape, &mut warnings)
    };
    warnings.iter().for_each(|warning| note!("warning: {warning}"));
    files.retain(|file| {
        let is_small =
            File::open(file).and_then(|it| it.metadata()).is_ok_and(|it| it.len() <= archive::MAX_SIDE_BYTES);
        file.file_name().and_then(|name| name.to_str()).is_some_and(archive::is_licence) && is_small
    });
    files.truncate(archive::MAX_SIDE_FILES);
    Ok((request, files))
}

/// An error names `origin`, since the path may be a scratch folder's.
fn load(request: &Request, origin: &str, catalogue: &Catalogue, store: &Store) -> Result<Loaded> {
    Loaded::open(request, catalogue, Some(store)).map_err(|error| match error {
        EngineError::Network { cause, .. } => anyhow!("cannot load the network from {origin}: {cause}"),
        error => error.into(),
    })
}

/// A name from the last part of the path that is not generic, as `nn` and `eval` are.
fn name_from(path: &Path) -> Name {
    let stem =
        |part: &Path| Some(if part.is_dir() { part.file_name() } else { part.file_stem() }?.to_string_lossy().into());
    let mut stems = path.ancestors().filter_map(stem);
    Name::like(&stems.find(|stem: &String| !["nn", "nn16", "network", "eval"].contains(&&**stem)).unwrap_or_default())
}

fn ensure_free(store: &Store, name: &Name, sha256: &Sha256) -> Result<()> {
    ensure!(*name != Name::built_in(), "the name {name} is taken");
    let is_same = store.get(name).is_ok_and(|record| record.is_some_and(|record| record.sha256 == *sha256));
    ensure!(
        is_same || !store.folder(name).exists(),
        "another network is called {name}: idaten net remove {name} frees the name"
    );
    Ok(())
}

fn save_to_store(
    locked: &LockedStore,
    store: &Store,
    name: &Name,
    loaded: &Loaded,
    licences: &[PathBuf],
    origin: String,
    out: &mut dyn Write,
) -> Result<()> {
    let (request, sha256) = (loaded.request.as_ref().expect("it came from a file"), loaded.sha256()?.clone());
    ensure_free(store, name, &sha256)?;
    let earlier = store.get(name).ok().flatten();
    let record = Installed {
        file: FILE_NAMES[if loaded.network.scale().is_some() { 2 } else { 0 }].parse()?,
        progress_sha256: loaded.progress_sha256.clone(),
        shape: loaded.network.shape().to_string(),
        is_shape_stated: loaded.is_shape_stated,
        fv_scale: loaded.published_scale.or(earlier.as_ref().and_then(|earlier| earlier.fv_scale)),
        licence: loaded.known.as_ref().and_then(|known| known.licence.clone()).or(earlier.and_then(|it| it.licence)),
        sha256,
        origin,
    };

    let files = locked.scratch("network")?;
    let copy = |from: &Path, name: &str| -> Result<Sha256> {
        // `fs::copy` would keep a read-only mark, which stops a later removal on Windows.
        let copied = File::open(from).and_then(|mut from| io::copy(&mut from, &mut File::create(files.join(name))?));
        copied.with_context(|| format!("cannot copy {} to {}", from.display(), store.root().display()))?;
        Ok(Sha256::of_file(&files.join(name))?)
    };
    let progress = loaded.progress_path.as_ref().map(|path| copy(path, PROGRESS_FILE)).transpose()?;
    let is_unchanged =
        copy(&request.path, record.file.as_str())? == record.sha256 && progress == record.progress_sha256;
    ensure!(is_unchanged, "{} changed while it was being added", request.path.display());
    let stored_progress = Sha256::of_file(&store.folder(name).join(PROGRESS_FILE)).ok();
    ensure!(
        progress.zip(stored_progress).is_none_or(|(new, stored)| new == stored),
        "{name} has other progress weights: give another --name, or run idaten net remove {name} first"
    );
    for licence in licences {
        copy(licence, &licence.file_name().unwrap_or_default().to_string_lossy())?;
    }
    let folder = store.folder(name);
    locked.put(name, &files, &record).with_context(|| format!("cannot write {}", folder.display()))?;
    locked.choose(name)?;
    check::warn_of_flaw(loaded);
    writeln!(out, "{name}: {}, in {}\nIdaten now plays with {name}", loaded.evaluation(None), folder.display())?;
    Ok(())
}

pub fn lock(store: &Store) -> Result<LockedStore<'_>> {
    let locked = store.lock(|| note!("waiting for another idaten net to finish"));
    locked.with_context(|| format!("cannot write in {}", store.root().display()))
}

/// Fails if an installed network's folder holds a file that adding it did not put there. Hidden files are the system's.
pub fn ensure_nothing_added(folder: &Path) -> Result<()> {
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_stored = FILE_NAMES.iter().chain(&[RECORD, PROGRESS_FILE]).any(|&stored| stored == name);
        let is_ours = is_stored || archive::is_licence(&name) || name.starts_with('.');
        ensure!(is_ours, "{} was not installed, so it may be yours: move or delete it", folder.join(name).display());
    }
    Ok(())
}
