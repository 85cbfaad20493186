//! Turns WebAssembly into native code, for an untrusted component in a child process with limits.
//!
//! The parent writes the memory limit and the component's length, each as eight bytes, then the component. The child
//! writes native code and succeeds, or writes why the component is invalid and exits with [`INVALID`].

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use testlab_contract::Failure;
use wasmparser::Parser;
use wasmtime::Engine;
use wit_component::ComponentEncoder;

use crate::component::Component;
use crate::engine;
use crate::meter::seconds;

const INVALID: u8 = 65;
const PANICKED: i32 = 101;

/// A command that calls [`compile_helper_main`] of this same build.
#[derive(Clone, Debug)]
pub struct CompileHelper {
    pub program: PathBuf,
    pub args: Vec<OsString>,
}

/// Compiles in this process. The error says why the bytes are no component.
pub(crate) fn compile(engine: &Engine, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let wrapped;
    let mut component = bytes;
    if Parser::is_core_wasm(bytes) {
        let encoded = ComponentEncoder::default().module(bytes).and_then(|mut encoder| encoder.encode());
        wrapped =
            encoded.map_err(|error| format!("it is a core module that does not fit the WIT it embeds: {error:#}"))?;
        component = &wrapped;
    }
    engine.precompile_component(component).map_err(|error| format!("it is not a valid component: {error:#}"))
}

impl CompileHelper {
    pub(crate) fn compile(&self, component: &Component) -> Result<Vec<u8>, Failure> {
        let limits = component.limits();
        let broken = |cause: String| {
            let (file, program) = (component.file(), self.program.display());
            Failure::engine(format!("The component '{file}' cannot be compiled, because '{program}' failed: {cause}"))
        };
        let Some((status, output)) = self.run(component).map_err(|error| broken(error.to_string()))? else {
            let complaint = format_args!("took more than {} s to compile", limits.compile_s);
            return Err(component.exceeded(complaint, "limits.compile_s"));
        };
        match status.code() {
            Some(0) => Ok(output),
            Some(code) if code == i32::from(INVALID) => Err(component.unloadable(String::from_utf8_lossy(&output))),
            // When an allocation is refused, the compiler aborts, or panics if it was starting a thread.
            None | Some(PANICKED) => {
                let limit = limits.compile_memory_bytes;
                let complaint =
                    format_args!("ended its compiler ({status}), most likely by needing over {limit} bytes");
                Err(component.exceeded(complaint, "limits.compile_memory_bytes"))
            }
            Some(_) => Err(broken(status.to_string())),
        }
    }

    /// `None` if the time ran out.
    fn run(&self, component: &Component) -> io::Result<Option<(ExitStatus, Vec<u8>)>> {
        let mut command = Command::new(&self.program);
        // A separate process group lets the compiler survive Ctrl-C, since teardown may still need the component.
        command.args(&self.args).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let output = exchange(&mut child, component);
        if !matches!(output, Ok(Some(_))) {
            child.kill()?;
        }
        let status = child.wait()?;
        Ok(output?.map(|(output, _lifeline)| (status, output)))
    }
}

/// Sends the component to the child and reads its output; `None` on a timeout. It also returns the child's stdin,
/// because the child exits as soon as that closes.
fn exchange(child: &mut Child, component: &Component) -> io::Result<Option<(Vec<u8>, ChildStdin)>> {
    let (mut stdin, mut stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let bytes = component.bytes().clone();
    let header = [component.limits().compile_memory_bytes, bytes.len() as u64].map(u64::to_le_bytes);
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        // If the child stops reading, its exit status says why.
        let _ = stdin.write_all(header.as_flattened()).and_then(|()| stdin.write_all(&bytes));
        let mut output = Vec::new();
        let _ = sender.send(stdout.read_to_end(&mut output).map(|_| (output, stdin)));
    })?;
    receiver.recv_timeout(seconds(component.limits().compile_s)).ok().transpose()
}

/// The `main` of the process that a [`CompileHelper`] starts.
pub fn compile_helper_main() -> ExitCode {
    serve().unwrap_or_else(|error| {
        eprintln!("This command compiles components for testlab itself: {error}");
        ExitCode::FAILURE
    })
}

fn serve() -> io::Result<ExitCode> {
    let mut header = [[0; 8]; 2];
    io::stdin().read_exact(header.as_flattened_mut())?;
    let [memory_limit, length] = header.map(u64::from_le_bytes);
    let mut bytes = Vec::new();
    io::stdin().take(length).read_to_end(&mut bytes)?;
    // Exit when stdin closes, which happens however the parent ends.
    thread::Builder::new().spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        std::process::exit(1)
    })?;
    // A core dump would put decrypted code on disk.
    lower(Resource::Core, 0)?;
    lower(Resource::Data, memory_limit)?;
    let engine = engine::new().map_err(io::Error::other)?;
    let (output, status) = match compile(&engine, &bytes) {
        Ok(code) => (code, ExitCode::SUCCESS),
        Err(reason) => (reason.into_bytes(), ExitCode::from(INVALID)),
    };
    io::stdout().write_all(&output)?;
    io::stdout().flush()?;
    Ok(status)
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(limit, |current| current.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
