//! Steps that use WASI.

use serde_json::{Value, json};
use wasip2::cli::{environment, exit, stderr, stdin, stdout};
use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::filesystem::preopens;
use wasip2::random::random;
use wasip2::sockets::network::{ErrorCode, IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasip2::sockets::{instance_network, ip_name_lookup, tcp_create_socket, udp_create_socket};

use crate::{Failure, Params, Step};

pub const STEPS: &[(&str, Step)] = &[
    ("probe/wasi", look_around),
    ("probe/print", print),
    ("probe/sleep", sleep),
    ("probe/random", |params| Ok(random::get_random_bytes(params.number("bytes")).len().into())),
    ("probe/password", password),
    ("probe/watch_clock", watch_clock),
    ("probe/race", race),
    ("probe/resources", resources),
    ("probe/exit", exit),
];

/// Lists all that WASI offers, and tries the loopback `port`.
fn look_around(params: &Params) -> Result<Value, Failure> {
    let network = instance_network::instance_network();
    let address = Ipv4SocketAddress { port: params.number("port") as u16, address: (127, 0, 0, 1) };
    let connect = || -> Result<(), ErrorCode> {
        let socket = tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4)?;
        socket.start_connect(&network, IpSocketAddress::Ipv4(address))?;
        socket.subscribe().block();
        socket.finish_connect().map(drop)
    };
    Ok(json!({
        "environment": environment::get_environment(),
        "arguments": environment::get_arguments(),
        "cwd": environment::initial_cwd(),
        "directories": preopens::get_directories().len(),
        "stdin": stdin::get_stdin().blocking_read(64).unwrap_or_default(),
        "tcp": connect().is_ok(),
        "udp": udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4).is_ok(),
        "dns": ip_name_lookup::resolve_addresses(&network, "localhost").is_ok(),
        "clock": wall_clock::now().seconds > 0,
    }))
}

fn print(params: &Params) -> Result<Value, Failure> {
    let stream = if params.text("name") == "stderr" { stderr::get_stderr() } else { stdout::get_stdout() };
    for chunk in params.text("text").as_bytes().chunks(4096) {
        stream.blocking_write_and_flush(chunk).expect("the host takes any output");
    }
    Ok(Value::Null)
}

fn sleep(params: &Params) -> Result<Value, Failure> {
    monotonic_clock::subscribe_duration(params.number("ms") * 1_000_000).block();
    Ok(Value::Null)
}

/// A secret that follows from random bytes, and is no encoding of them.
fn password(_: &Params) -> Result<Value, Failure> {
    let letters = random::get_random_bytes(24).into_iter().map(|byte| char::from(b'a' + byte % 26));
    Ok(json!({ "password": letters.collect::<String>() }))
}

/// Reads the clock until `ms` have passed, and gives how often that was.
fn watch_clock(params: &Params) -> Result<Value, Failure> {
    let end = monotonic_clock::now() + params.number("ms") * 1_000_000;
    Ok((0_u64..).find(|_| monotonic_clock::now() >= end).into())
}

/// Which of a long timer and a short one rings first.
fn race(_: &Params) -> Result<Value, Failure> {
    let [long, short] = [600_000_000_000, 20_000_000].map(monotonic_clock::subscribe_duration);
    Ok(wasip2::io::poll::poll(&[&long, &short]).into())
}

fn resources(params: &Params) -> Result<Value, Failure> {
    let held: Vec<_> = (0..params.number("count")).map(monotonic_clock::subscribe_duration).collect();
    Ok(held.len().into())
}

fn exit(_: &Params) -> Result<Value, Failure> {
    exit::exit(Err(()));
    Ok(Value::Null)
}
