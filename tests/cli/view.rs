//! `view` as a server. `tests/browser` has its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::workspace::{Workspace, signal, wait_until};

struct Server {
    child: Child,
    host: String,
    token: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ["http:", "", host, token, ""] = url.split('/').collect::<Vec<_>>()[..] else {
            panic!("{url}")
        };
        Self { child, host: host.into(), token: token.into() }
    }

    fn send(&self, request: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut answer = Vec::new();
        // A refusal may come before all is sent, and end with a reset.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_end(&mut answer);
        let answer = String::from_utf8_lossy(&answer).into_owned();
        (answer[9..12].parse().unwrap(), answer)
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET /{}/{path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.token, self.host))
    }

    #[track_caller]
    fn refuses(&self, path: &str, words: &str) {
        let (status, answer) = self.get(path);
        assert!(status == 400 && answer.contains(words), "{path}: {answer}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn only_a_read_with_the_token_and_a_loopback_host_is_answered() {
    let workspace = Workspace::new();
    workspace.ok("new a.board --size 100 --density 0.5");
    let before = workspace.read("a.board");
    let mut server = Server::start(&mut workspace.command("view a.board --no-open"));
    let other = Server::start(&mut workspace.command("view a.board --no-open"));
    assert!(server.host.starts_with("127.0.0.1:") && server.token.len() == 32);

    let token = &server.token;
    let status =
        |line: &str, host: &str| server.send(&format!("{line} HTTP/1.1\r\n{host}\r\n\r\n")).0;
    for host in ["localhost:8080", "127.0.0.1", "[::1]:1", "LOCALHOST"] {
        assert_eq!(status(&format!("GET /{token}/state"), &format!("Host: {host}")), 200, "{host}");
    }
    for host in [
        "Host: example.invalid",
        "Host: localhost.example.invalid:80",
        "Host: localhost:80@a",
        "A: b",
    ] {
        assert_eq!(status(&format!("GET /{token}/state"), host), 403, "{host}");
    }
    for guess in ["", &other.token, &token[..31], &format!("{token}0")] {
        for file in ["", "state", "main.js"] {
            assert_eq!(status(&format!("GET /{guess}/{file}"), "Host: localhost"), 403, "{guess}");
        }
    }
    assert_eq!(status(&format!("GET /{token}"), "Host: localhost"), 302);
    assert_eq!(status(&format!("GET /{token}/../a.board"), "Host: localhost"), 404);
    assert_eq!(
        status(&format!("PUT /{token}/state"), "Host: localhost\r\nContent-Length: 99999999"),
        405
    );
    assert_eq!(status(&format!("GET /{token}/"), &format!("Host: {}", "a".repeat(80_000))), 431);
    assert!(server.get("").1.contains("content-security-policy: default-src 'self'"));

    let port = server.host.split(':').nth(1).unwrap();
    workspace.fails(&format!("view a.board --port {port}"), 74, "cannot listen");
    workspace.fails("view b.board", 74, "b.board");
    signal(server.child.id(), "INT");
    assert_eq!(server.child.wait().unwrap().signal(), Some(libc::SIGINT));
    assert_eq!((workspace.read("a.board"), workspace.names()), (before, vec!["a.board".into()]));
}

#[test]
fn a_page_that_waits_for_a_change_hears_of_the_next_commit() {
    let workspace = Workspace::new();
    workspace.ok("new a.board --size 100 --density 0.5");
    let server = Server::start(&mut workspace.command("view a.board --no-open"));
    let state = server.get("state").1;
    let tag = state.split("etag: \"").nth(1).unwrap().split('"').next().unwrap();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| {
            // A reply also comes when the job starts, and when the server has waited long enough.
            let change = || server.get(&format!("change?from={tag}")).1;
            wait_until(|| change().contains(r#""generation":"7""#));
        });
        assert_eq!(server.get("picture?rect=0,0,9,9&cell=1&layer=density").0, 200);
        workspace.ok("step a.board -n 7");
        waiting.join().unwrap();
    });
}

#[test]
fn absurd_areas_are_refused_and_the_largest_others_keep_to_the_budget() {
    let workspace = Workspace::new();
    workspace.ok("new a.board --size 4096 --density 0.5");
    // Two cells in each of these blocks make it as much work as a full one.
    let corners = (0..40 * 40).map(|it| (it % 40 * 960, it / 40 * 1024));
    let cells: String =
        corners.map(|(x, y)| format!("{x} {y}\n{} {}\n", x + 959, y + 1023)).collect();
    workspace.write("wide.lif", format!("#Life 1.06\n{cells}"));

    let wide = Server::start(&mut workspace.command("view wide.lif --no-open"));
    for action in ["census?", "find?code=block&", "rle?", "png?layer=density&"] {
        wide.refuses(&format!("{action}rect=0,0,99999999,99999999"), "holds too much");
    }

    let server = Server::start(&mut workspace.command("view a.board --no-open --memory 16M"));
    for (query, words) in [
        ("rect=0,0,1000000000,1000000000&cell=1", "at most 16384 pixels"),
        ("rect=0,0,4096,4096&cell=1", "too large"),
        ("rect=0,0,99999999999999999999,1&cell=1", "rect: expected"),
        ("rect=4000,0,100,100&cell=1", "beyond the board"),
        ("rect=0,0,1,1&cell=0", "cell: "),
        ("cell=1", "rect is missing"),
    ] {
        server.refuses(&format!("picture?layer=density&{query}"), words);
    }
    server.refuses("rle?rect=0,0,4096,4096", "`lifeband convert` writes any amount");
    std::thread::scope(|scope| {
        for layer in ["density", "changes", "awake"] {
            let path = format!("picture?layer={layer}&rect=0,0,4096,3000&cell=2");
            let server = &server;
            scope.spawn(move || assert_eq!(server.get(&path).0, 200));
        }
    });
    for action in ["rle?", "png?layer=changes&", "census?", "rle?", "png?layer=density&"] {
        server.get(&format!("{action}rect=0,0,4096,2048"));
        assert_eq!(server.get("picture?layer=changes&rect=0,0,1800,1800&cell=1").0, 200);
    }
    let peak = crate::peak_memory::kibibytes_so_far(server.child.id());
    assert!(peak <= 32 << 10, "{peak} KiB");
}

/// Starts a viewer whose `$BROWSER` is `browser`, and returns the arguments that `./my browser`
/// got.
fn view_with(workspace: &Workspace, browser: &str) -> (Server, Vec<String>) {
    workspace.write("my browser", "#!/bin/sh\nprintf '%s\\n' \"$@\" > new && mv new arguments\n");
    let executable = PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(workspace.path("my browser"), executable).unwrap();
    let mut command = workspace.command("view xq4_153");
    command.env("BROWSER", browser).env("HOME", workspace.path(""));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let server = Server::start(&mut command);
    wait_until(|| workspace.path("arguments").exists());
    (server, workspace.text("arguments").lines().map(String::from).collect())
}

#[test]
fn the_browser_gets_the_token_in_a_private_file_and_not_as_an_argument() {
    let workspace = Workspace::new();
    let (mut server, arguments) = view_with(&workspace, "./my browser");
    let [redirect] = &arguments[..] else { panic!("{arguments:?}") };
    let redirect = Path::new(redirect);
    assert!(std::fs::read_to_string(redirect).unwrap().contains(&server.token));
    assert_eq!(redirect.metadata().unwrap().permissions().mode() & 0o077, 0);
    signal(server.child.id(), "TERM");
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
    assert!(!redirect.exists());
}

#[test]
fn the_first_browser_of_a_list_that_works_gets_the_page_in_place_of_percent_s() {
    let workspace = Workspace::new();
    let (mut server, arguments) =
        view_with(&workspace, "./missing::false:'./my browser' --app=%s --new-window:true");
    let [app, last] = &arguments[..] else { panic!("{arguments:?}") };
    assert_eq!(last, "--new-window");
    let redirect = std::fs::read_to_string(app.strip_prefix("--app=").unwrap()).unwrap();
    assert!(redirect.contains(&server.token));
    signal(server.child.id(), "TERM");
    server.child.wait().unwrap();
}

#[test]
fn where_there_are_snaps_the_redirect_is_a_visible_file_in_the_home_folder() {
    let workspace = Workspace::new();
    std::fs::create_dir(workspace.path("snap")).unwrap();
    let (mut server, arguments) = view_with(&workspace, "./my browser");
    let name = Path::new(&arguments[0]).strip_prefix(workspace.path("")).unwrap();
    assert!(name.to_str().unwrap().starts_with("lifeband-"), "{name:?}");
    signal(server.child.id(), "INT");
    server.child.wait().unwrap();
    assert_eq!(workspace.names(), ["arguments", "my browser", "snap"]);
}
