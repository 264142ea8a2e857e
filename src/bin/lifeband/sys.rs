//! The system calls about signals that the standard library lacks.

use std::sync::OnceLock;

/// Returns whether the process ignores `signal`, as `nohup` arranges for SIGHUP.
pub fn signal_is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zero is a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends the process as SIGINT would have without a handler.
pub fn die_of_sigint() -> ! {
    // SAFETY: none of these calls takes a pointer, and the process does not outlive them.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        libc::raise(libc::SIGINT);
        // The first process of a container cannot die of its own signal. This is the status that
        // a shell would have shown.
        libc::_exit(128 + libc::SIGINT)
    }
}

/// Makes the process print `message` and exit with `status` when a mapped page cannot be read, as
/// happens when another program truncates a board. Otherwise the process would die of SIGBUS with
/// no explanation.
pub fn exit_on_bus_error(message: String, status: u8) {
    static MESSAGE_AND_STATUS: OnceLock<(String, u8)> = OnceLock::new();

    extern "C" fn handler(_signal: libc::c_int) {
        let (message, status) =
            MESSAGE_AND_STATUS.get().map_or(("", 1), |(text, code)| (text, *code));
        // SAFETY: `message` is a live buffer of that length, and both calls are async-signal-safe.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(status.into());
        }
    }

    MESSAGE_AND_STATUS.get_or_init(|| (message, status));
    // SAFETY: the handler has the signature that `signal` expects, takes no lock and never returns.
    unsafe { libc::signal(libc::SIGBUS, handler as *const () as libc::sighandler_t) };
}
