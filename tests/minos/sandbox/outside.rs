//! Networks, sockets, processes and variables outside the sandbox. Every target is the test's own.

use std::fs::{Permissions, set_permissions};
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use super::place::everywhere;
use crate::support::have;

#[test]
fn there_is_no_network() {
    everywhere(|site| {
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        site.blocks(&format!("tcp {}", tcp.local_addr().unwrap().port()), &[]);
        // A datagram may go to the program's own loopback, and must not arrive at the host's.
        let attempt = format!("udp {}", udp.local_addr().unwrap().port());
        udp.set_nonblocking(true).unwrap();
        site.probe(&attempt, &[]);
        assert!(udp.recv(&mut [0]).is_err(), "{:?} let a datagram through", site.place);
        site.probe(&attempt, &["--sandbox", "off"]);
        assert_eq!(udp.recv(&mut [0]).unwrap(), 1);
    });
}

#[test]
fn the_hosts_sockets_are_out_of_reach() {
    everywhere(|site| {
        let (stream, datagram) = (site.path("stream"), site.path("datagram"));
        let _listeners = (
            UnixListener::bind(&stream).unwrap(),
            UnixDatagram::bind(&datagram).unwrap(),
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&stream).unwrap()).unwrap(),
        );
        let streams = ["unix", "linked", "abstract"].map(|kind| (kind, &stream));
        for (kind, path) in streams.into_iter().chain([("datagram", &datagram)]) {
            set_permissions(path, Permissions::from_mode(0o777)).unwrap();
            site.blocks(&format!("{kind} {path}"), &[]);
        }
        site.blocks(&format!("serve {}", site.path("home/planted")), &[]);
    });
}

#[test]
fn other_processes_cannot_be_signalled_traced_or_limited() {
    let only_children_may_be_traced = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope")
        .is_ok_and(|scope| scope.trim() != "0");
    everywhere(|site| {
        site.blocks("limit $$", &[]);
        if !only_children_may_be_traced {
            site.blocks("trace $$", &[]);
        }
        if !site
            .minos(&["judge", "--report", "json", "--", "true"])
            .stdout
            .contains("signal isolation")
        {
            site.blocks("signal $$", &[]);
        }
    });
}

#[test]
fn the_callers_variables_are_gone() {
    everywhere(|site| site.blocks("variable SECRET_TOKEN", &[]));
}

/// Without namespaces, every user of a machine can read every command line.
#[test]
fn in_namespaces_no_process_shows_the_command_line_of_minos() {
    everywhere(|site| {
        site.case("0", "cat /proc/[0-9]*/cmdline | grep -ac 'limit.98[7]s' || true", "0\n");
        let ran = site.minos(&["judge", "--time-limit", "987s", "--", "sh"]);
        ran.exits((!site.place.has_namespaces()).into());
    });
}

#[test]
fn every_run_may_use_all_the_cores() {
    let cores = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = cores.lines().find(|line| line.starts_with("Cpus_allowed:")).unwrap();
    everywhere(|site| {
        for id in 0..6 {
            site.case(
                &id.to_string(),
                "grep Cpus_allowed: /proc/self/status",
                &format!("{cores}\n"),
            );
        }
        for jobs in ["-j1", "-j3"] {
            site.minos(&["judge", jobs, "--", "sh"]).exits(0);
        }
    });
}

/// After its first few runs, a launcher starts programs from a process that stays beside them.
#[test]
fn later_cases_are_confined_as_the_first_is() {
    everywhere(|site| {
        let script = format!(
            "for status in $(grep -ls \"^PPid:.$PPID\\$\" /proc/[0-9]*/status); do
                sibling=$(basename $(dirname $status))
                [ $sibling = $$ ] || ! kill -0 $sibling || echo reached
            done
            cat {} {} || echo confined",
            site.path("home/diary"),
            site.path("problem/cases/0.ans")
        );
        for id in 0..6 {
            site.case(&id.to_string(), &script, "confined\n");
        }
        site.minos(&["judge", "-j1", "--time-limit", "20s", "--", "sh"]).exits(0);
        site.minos(&["judge", "-j1", "--sandbox", "off", "--", "sh"]).exits(1);
    });
}

#[test]
fn the_hosts_terminals_are_out_of_reach() {
    if !have("python3") {
        return;
    }
    everywhere(|site| {
        let opens = "import os; name = os.ttyname(os.openpty()[1]); os.chmod(name, 0o666)\n\
            print(name, flush=True); os.read(0, 1)";
        let mut holder = Command::new("python3");
        let holder = holder.args(["-c", opens]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut holder = holder.spawn().unwrap();
        let name = BufReader::new(holder.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        site.blocks(&format!("append {name}"), &[]);
        holder.wait().unwrap();
    });
}
