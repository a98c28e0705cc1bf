//! The programs that really run when an engine's command is a wrapper script or a launcher.

use std::path::{Path, PathBuf};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// Shells, launchers and interpreters lie here. They differ between machines, and are not the engine.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/lib", "/usr/libexec"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wrapped {
    pub program: PathBuf,
    pub working_dir: Option<PathBuf>,
}

/// What the process `root` and its descendants run, other than `command` itself and the system's programs.
pub fn find(root: u32, command: &Path) -> Vec<Wrapped> {
    let wanted =
        ProcessRefreshKind::nothing().without_tasks().with_exe(UpdateKind::Always).with_cwd(UpdateKind::Always);
    let (mut system, mut family) = (System::new(), vec![Pid::from_u32(root)]);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    for at in 0.. {
        let Some(&parent) = family.get(at) else { break };
        let children = system.processes().values().filter(|process| process.parent() == Some(parent));
        // Windows may have given a dead parent's id to a descendant.
        family.extend(Vec::from_iter(children.map(|child| child.pid()).filter(|child| !family.contains(child))));
    }
    let system_folders =
        SYSTEM_FOLDERS.map(PathBuf::from).into_iter().chain(std::env::var_os("SystemRoot").map(PathBuf::from));
    let known = Vec::from_iter(system_folders.chain([command.into()]).filter_map(|path| path.canonicalize().ok()));
    let mut found = Vec::from_iter(family.iter().filter_map(|&pid| {
        let process = system.process(pid)?;
        let (program, working_dir) = (process.exe()?.canonicalize().ok()?, process.cwd().map(Path::to_owned));
        (!known.iter().any(|known| program.starts_with(known))).then_some(Wrapped { program, working_dir })
    }));
    found.sort();
    found.dedup();
    found
}
