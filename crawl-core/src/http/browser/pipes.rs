//! Handing Chromium the two pipes of `--remote-debugging-pipe`.
//!
//! Unlike a port, a pipe is closed to the machine's other users. And Chromium quits when its pipe closes, which ties
//! its life to this process's, even if that is killed.

use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub(super) struct Spawned {
    pub child: Child,
    pub commands: PipeWriter,
    pub answers: PipeReader,
}

/// Chromium reads descriptor 3 and writes descriptor 4. A shell can put the pipes there without unsafe code.
#[cfg(unix)]
pub(super) fn spawn(program: &Path, configure: impl FnOnce(&mut Command)) -> io::Result<Spawned> {
    use std::os::unix::process::CommandExt;

    let (child_input, commands) = io::pipe()?;
    let (answers, child_output) = io::pipe()?;
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#])
        .arg(program);
    command.arg("--remote-debugging-pipe");
    command
        .stdin(Stdio::from(child_input))
        .stdout(Stdio::from(child_output));
    // In a group of its own, Chromium does not get the terminal's Ctrl-C, which is for us to handle.
    command.process_group(0);
    configure(&mut command);
    Ok(Spawned {
        child: command.spawn()?,
        commands,
        answers,
    })
}

/// Chromium inherits two handles, and is told their numbers.
#[cfg(windows)]
pub(super) fn spawn(program: &Path, configure: impl FnOnce(&mut Command)) -> io::Result<Spawned> {
    use std::os::windows::io::{AsHandle, AsRawHandle};

    // Both ends of these pipes can be inherited, but a copy cannot. So we keep only copies of our ends: if Chromium had
    // them too, it would never see them close.
    let (our_output, child_input) = interprocess::unnamed_pipe::pipe()?;
    let (child_output, our_input) = interprocess::unnamed_pipe::pipe()?;
    let commands = PipeWriter::from(our_output.as_handle().try_clone_to_owned()?);
    let answers = PipeReader::from(our_input.as_handle().try_clone_to_owned()?);
    drop((our_output, our_input));

    let input = child_input.as_handle().as_raw_handle() as usize;
    let output = child_output.as_handle().as_raw_handle() as usize;
    let mut command = Command::new(program);
    command
        .arg("--remote-debugging-pipe")
        .arg(format!("--remote-debugging-io-pipes={input},{output}"));
    // Without this flag, Edge may start itself again and lose the handles.
    command.arg("--edge-skip-compat-layer-relaunch");
    command.stdin(Stdio::null()).stdout(Stdio::null());
    configure(&mut command);
    Ok(Spawned {
        child: command.spawn()?,
        commands,
        answers,
    })
}
