//! Keeps a native tool to its folder. Engines read scripts that can start programs and write anywhere, and a
//! plugin writes those scripts.
//!
//! Landlock decides which files it can open and run. seccomp keeps it off the network, and in its process group.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libc::{c_long, sock_filter};

use super::config::{Config, locate};

// Landlock's rights, from <linux/landlock.h>.
const EXECUTE: u64 = 1;
const WRITE: u64 = 1 << 1 | 1 << 14;
const READ: u64 = 1 << 2;
const LIST: u64 = 1 << 3;
/// The rights to make, remove and move folders, plain files and pipes, but not links or devices.
const ARRANGE: u64 = 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 10 | 1 << 13;
/// How many rights each version of Landlock knows.
const RIGHTS: [u32; 6] = [0, 13, 14, 15, 15, 16];
/// The scopes of Landlock 6 and later, which keep signals and abstract sockets from reaching other processes.
const SCOPES: u64 = 3;

const ARCHITECTURE: Option<u32> = match std::env::consts::ARCH.as_bytes() {
    b"x86_64" => Some(0xc000_003e),
    b"aarch64" => Some(0xc000_00b7),
    b"riscv64" => Some(0xc000_00f3),
    _ => None,
};

/// The files outside its folder that a tool needs, each with its rights.
#[derive(Clone)]
pub struct Needs {
    files: Vec<(PathBuf, u64)>,
    network: bool,
}

pub struct Confinement {
    ruleset: Option<OwnedFd>,
    filter: Vec<sock_filter>,
}

pub fn succeeds(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// The version of Landlock, which Linux has since 5.13 unless it is turned off.
fn landlock() -> usize {
    // SAFETY: with this flag the call reads nothing.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1usize) }.max(0) as usize
}

pub fn is_possible() -> bool {
    ARCHITECTURE.is_some() && landlock() > 0
}

impl Needs {
    /// The programs, their interpreters and libraries, and what the settings add. Relative paths are from `home`.
    pub fn of(program: &Path, config: &Config, home: &Path) -> Result<Needs, String> {
        let common = [("/dev/null", READ | WRITE), ("/dev/urandom", READ), ("/etc/ld.so.cache", READ)];
        let mut files: Vec<_> = common.map(|(path, rights)| (PathBuf::from(path), rights)).into();
        files.retain(|(path, _)| path.exists());
        for path in config.reads.iter().map(|path| home.join(path)) {
            let facts =
                path.metadata().map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
            files.push((path, if facts.is_dir() { READ | LIST } else { READ }));
        }
        let mut programs = config.runs.iter().map(|it| locate(it, home)).collect::<Result<Vec<_>, _>>()?;
        programs.push(program.into());
        programs.extend(programs.iter().filter_map(|program| interpreter(program)).collect::<Vec<_>>());
        for program in programs {
            files.extend(libraries(&program, config));
            files.push((program, READ | EXECUTE));
        }
        Ok(Needs { files, network: config.network })
    }

    /// The strictest confinement to `folder` that this Linux kernel supports.
    pub fn confinement(&self, folder: &Path) -> io::Result<Confinement> {
        let ruleset = is_possible().then(|| self.ruleset(folder)).transpose()?;
        Ok(Confinement { ruleset, filter: ARCHITECTURE.map(|it| self.filter(it)).unwrap_or_default() })
    }

    fn ruleset(&self, folder: &Path) -> io::Result<OwnedFd> {
        #[repr(C, packed)]
        struct Beneath(u64, i32);

        let version = landlock();
        let known = (1 << RIGHTS[version.min(RIGHTS.len() - 1)]) - 1;
        let handled: [u64; 3] = [known, 0, if version >= 6 { SCOPES } else { 0 }];
        // SAFETY: the array is a `landlock_ruleset_attr` of that size, and the result is a new descriptor.
        let ruleset = unsafe {
            let made =
                libc::syscall(libc::SYS_landlock_create_ruleset, &handled, size_of_val(&handled), 0usize);
            OwnedFd::from_raw_fd(succeeds(made)? as i32)
        };
        for (path, rights) in self.files.iter().chain([&(folder.into(), READ | WRITE | LIST | ARRANGE)]) {
            let file = OpenOptions::new().read(true).custom_flags(libc::O_PATH).open(path)?;
            let rule = Beneath(rights & known, file.as_raw_fd());
            let descriptor = c_long::from(ruleset.as_raw_fd());
            // SAFETY: the rule is a `landlock_path_beneath_attr`, which is rule type 1.
            let added =
                unsafe { libc::syscall(libc::SYS_landlock_add_rule, descriptor, 1usize, &rule, 0usize) };
            succeeds(added)?;
        }
        Ok(ruleset)
    }

    fn filter(&self, architecture: u32) -> Vec<sock_filter> {
        use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};
        let line = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
        let load = |offset| line(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
        let give = |error: i32| line(BPF_RET, libc::SECCOMP_RET_ERRNO | error as u32, 0, 0);
        // The calls of another architecture, or of x32, have other numbers.
        let mut filter = vec![load(4), line(BPF_JMP | BPF_JEQ, architecture, 1, 0), give(libc::ENOSYS)];
        filter.extend([load(0), line(BPF_JMP | BPF_JGE, 1 << 30, 0, 1), give(libc::ENOSYS)]);
        // Leaving the group seems to succeed, since portfolios and `timeout` count on that.
        let always =
            [(libc::SYS_setsid, 0), (libc::SYS_setpgid, 0), (libc::SYS_io_uring_setup, libc::ENOSYS)];
        let sockets = (!self.network).then_some((libc::SYS_socket, libc::EACCES));
        for (call, error) in always.into_iter().chain(sockets) {
            filter.extend([line(BPF_JMP | BPF_JEQ, call as u32, 0, 1), give(error)]);
        }
        filter.push(line(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0));
        filter
    }
}

impl Confinement {
    /// Confines this process and its children for good. It runs between `fork` and `exec`, so it must not allocate.
    pub fn enter(&self) -> io::Result<()> {
        let filter =
            libc::sock_fprog { len: self.filter.len() as u16, filter: self.filter.as_ptr().cast_mut() };
        // SAFETY: the one pointer is to a filter of that length, which the kernel only reads.
        unsafe {
            succeeds(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize).into())?;
            let filtered = succeeds(
                libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER as usize, &filter).into(),
            );
            // Without Landlock nothing is promised, and the filter is merely of use.
            let Some(ruleset) = &self.ruleset else { return Ok(()) };
            filtered?;
            let descriptor = c_long::from(ruleset.as_raw_fd());
            succeeds(libc::syscall(libc::SYS_landlock_restrict_self, descriptor, 0usize))?;
        }
        Ok(())
    }
}

/// The interpreter that a script's `#!` line names.
fn interpreter(program: &Path) -> Option<PathBuf> {
    let mut head = Vec::new();
    File::open(program).ok()?.take(256).read_to_end(&mut head).ok()?;
    let path =
        String::from_utf8_lossy(head.strip_prefix(b"#!")?).split_whitespace().next().map(PathBuf::from);
    path.filter(|path| path.is_absolute() && path.exists())
}

/// A program's shared libraries and its loader, which alone may be run. A static program or a script has none.
fn libraries(program: &Path, config: &Config) -> Vec<(PathBuf, u64)> {
    // `ldd` would look for libraries beside a link, and not beside the program.
    let program = program.canonicalize().unwrap_or(program.into());
    let mut ldd = Command::new("ldd");
    ldd.arg(program).envs(&config.environment).current_dir("/").stdin(Stdio::null());
    let text = ldd.output().map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default();
    let library = |line: &str| {
        let line = line.trim().rsplit_once(" (0x")?.0;
        let path = line.split_once(" => ").map_or(line, |(_, path)| path);
        path.starts_with('/')
            .then(|| (path.into(), if line.starts_with('/') { READ | EXECUTE } else { READ }))
    };
    text.lines().filter_map(library).collect()
}
