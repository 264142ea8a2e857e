//! Pauses a command at one system call, so that a test can look at the process or answer the call.
//!
//! The pause is a seccomp user notification, which `man 2 seccomp_unotify` describes. It needs
//! Linux 5.5, and no privilege.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::process::{Command, Output};
use std::sync::mpsc;

/// A system call that is waiting for the test's answer.
pub struct PausedCall {
    /// The id of the calling thread, which names its folder in `/proc`.
    pub thread_id: u32,
    pub arguments: [u64; 6],
}

/// What becomes of a paused call.
#[derive(PartialEq)]
pub enum Answer {
    /// The kernel makes the call as usual.
    Proceed,
    /// The kernel skips the call, and the caller is told that it returned 0.
    PretendSuccess,
}

/// Runs `command` to its end, and asks `answer` what to do whenever it makes `system_call`.
pub fn run_intercepting(
    mut command: Command,
    system_call: libc::c_long,
    mut answer: impl FnMut(&PausedCall) -> Answer,
) -> Output {
    let (sender, receiver) = mpsc::channel();
    // A filter stays on its thread for good, and children inherit it. So the command is started
    // from a thread of its own, which leaves the other tests unfiltered.
    let runner = std::thread::spawn(move || {
        sender.send(install_filter(system_call)).unwrap();
        command.output().unwrap()
    });
    let listener = receiver.recv().unwrap().expect("this test needs seccomp user notifications");
    while !runner.is_finished() {
        if let Some(notification) = next_notification(&listener) {
            let call =
                PausedCall { thread_id: notification.pid, arguments: notification.data.args };
            send_answer(&listener, notification.id, answer(&call));
        }
    }
    runner.join().unwrap()
}

/// Makes `system_call` pause in this thread and its children. Returns the descriptor on which the
/// kernel reports each pause.
fn install_filter(system_call: libc::c_long) -> io::Result<OwnedFd> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let instruction = |code: u32, operand: u32, skip_if_false: u8| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip_if_false,
        k: operand,
    };
    // The program is written by hand, because seccompiler has no action for notifications.
    let call_number_offset = std::mem::offset_of!(libc::seccomp_data, nr) as u32;
    let mut instructions = [
        instruction(BPF_LD | BPF_W | BPF_ABS, call_number_offset, 0),
        instruction(BPF_JMP | BPF_JEQ | BPF_K, system_call as u32, 1),
        instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_USER_NOTIF, 0),
        instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program =
        libc::sock_fprog { len: instructions.len() as u16, filter: instructions.as_mut_ptr() };

    // SAFETY: the only pointer is to `program`, which outlives the call, as its instructions do.
    let descriptor = unsafe {
        // An ordinary user may install a filter only after giving up the right to gain privileges.
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize);
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &raw const program,
        )
    };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the kernel has just opened the descriptor, and nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}

/// Waits briefly for a call to pause. Returns `None` if none did, or if its caller has since died.
fn next_notification(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    const WAIT_MILLISECONDS: i32 = 10;
    let descriptor = listener.as_raw_fd();
    let mut request = libc::pollfd { fd: descriptor, events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one live `pollfd`.
    unsafe { libc::poll(&raw mut request, 1, WAIT_MILLISECONDS) };
    if request.revents & libc::POLLIN == 0 {
        return None;
    }
    // SAFETY: a notification holds only integers, and the kernel wants it zeroed before filling it.
    unsafe {
        let mut notification: libc::seccomp_notif = std::mem::zeroed();
        let result = libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut notification);
        (result == 0).then_some(notification)
    }
}

/// Resumes a paused call. A failure is ignored, since it means that the caller no longer waits.
fn send_answer(listener: &OwnedFd, id: u64, answer: Answer) {
    let flags = if answer == Answer::Proceed { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE } else { 0 };
    let response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: flags as u32 };
    // SAFETY: the pointer is to a live value of the type that this request takes.
    unsafe {
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response)
    };
}
