//! Docker and its kin. A container can be made again; a volume, a registry and a mounted folder cannot.

use drover_protocol::Risk;

use super::{Programs, network};
use crate::{args::Args, call::Call, text::among};

pub const PROGRAMS: Programs = &[
    ("docker podman nerdctl buildah docker-compose podman-compose", docker),
    ("skopeo crane oras ko cosign regctl", |call| {
        call.flag_on("push, copy, cp, delete, tag, sync, sign, publish, apply", Risk::Publish);
    }),
    ("kind minikube k3d vagrant multipass colima", |call| {
        call.flag_on("delete, destroy, cluster delete", Risk::OutsideFolder)
    }),
];

const READS: &str = "events, top, port, history, diff, search, system df|info|events, \
    container|image|volume|network|node|service|stack|secret|config|plugin|context|buildx|compose ls|list|ps|inspect|logs";

/// The options of `run` and `exec` that take no value. There are fewer of them than of the others.
const SWITCHES: &str = "--rm --detach --interactive --tty --init --privileged --read-only --no-deps --build \
    --service-ports --no-TTY --quiet --publish-all --remove-orphans";

fn docker(call: &mut Call) {
    let global = call.leading("-H --host -c --context --config -l --log-level");
    let host = global.value("-H --host").or(call.shell.get("DOCKER_HOST"));
    let context = global.value("-c --context").or(call.shell.get("DOCKER_CONTEXT"));
    let is_remote = host.is_some_and(|host| !network::is_local(host))
        || context.is_some_and(|name| !among(name, "default desktop-linux colima orbstack rootless"));
    if call.after("ps, logs, images, inspect, info, version, stats, compose ps|logs").is_some()
        && !among(global.at(0), "run exec")
    {
        return call.changes_nothing();
    }
    if is_remote && call.after(READS).is_none() {
        call.flag(Risk::RemoteChange);
    }
    call.flag_on("push, image|manifest|compose push, buildx imagetools create", Risk::Publish);
    call.flag_on(
        "stack deploy|rm, service create|update|rm|scale|rollback, swarm leave, node|secret|config rm|remove",
        Risk::Deploy,
    );
    let exports = |word: &String| {
        word == "--push"
            || word.contains("type=registry") && !word.contains("ref=")
            || word.contains("push=true")
    };
    if call.words.iter().any(exports) {
        call.flag(Risk::Publish);
    }
    let drops_volumes = call.after("down, rm, compose down|rm, container rm, system prune").is_some()
        && call.args("").has("-v --volumes");
    if drops_volumes || call.after("volume rm|remove|prune, system reset").is_some() {
        call.flag_as(Risk::OutsideFolder, "deletes volumes and the data in them");
    } else if call.after("system prune").is_some() {
        call.flag_as(Risk::OutsideFolder, "deletes stopped containers, other projects' too");
    }
    if let Some(rest) = call.after("run, exec, container|compose run|exec") {
        inside(call, rest);
    }
}

fn inside(call: &mut Call, words: &[String]) {
    let long =
        words.iter().take(200).filter(|word| word.starts_with("--") && word.len() > 2 && !word.contains('='));
    let valued: Vec<_> =
        long.map(String::as_str).filter(|word| !among(word, SWITCHES) && word.len() < 32).collect();
    let args = Args::leading(words, &format!("-v -e -w -u -p -m -l -h {}", valued.join(" ")));
    if args.has("--privileged") {
        call.flag(Risk::Privileges);
    }
    let volumes = args.values("-v --volume").filter(|volume| !volume.ends_with(":ro")).filter_map(|volume| {
        let mut parts = volume.split(':');
        parts.next().zip(parts.next())
    });
    let binds = args.values("--mount").filter_map(|mount| {
        let field = |names| {
            mount.split(',').filter_map(|field| field.split_once('=')).find(|(name, _)| among(name, names))
        };
        Some((field("source src")?.1, field("target dst destination")?.1))
    });
    let mounts =
        volumes.chain(binds).filter(|(outside, _)| !outside.starts_with(char::is_alphanumeric)).take(32);
    let mounts = mounts.map(|(outside, inside)| (inside.to_owned(), call.shell.absolute(outside))).collect();
    call.shell.mounts = Some(mounts);
    call.shell.cwd = args.value("-w --workdir").unwrap_or("/").to_owned();
    args.values("-e --env").take(64).for_each(|setting| _ = call.shell.assign(setting, true));
    // An image such as `amazon/aws-cli` starts the program that it is named after.
    let image = args.at(0).rsplit('/').next().unwrap_or_default().split(':').next().unwrap_or_default();
    let named = Some(image.trim_end_matches("-cli"))
        .filter(|name| among(name, "aws terraform kubectl helm git curl flyway"));
    let program = args.value("--entrypoint").or(named).map(str::to_owned);
    call.starts(&program.into_iter().chain(args.from(1).iter().cloned()).collect::<Vec<_>>());
}
