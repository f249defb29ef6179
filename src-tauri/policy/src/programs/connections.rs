//! Programs that set up this machine's network and firewall.

use super::{Programs, system::changes};
use crate::{call::Call, text::among};

pub const PROGRAMS: Programs = &[
    ("ip", ip),
    (
        "route tc bridge nmcli networkctl resolvectl rfkill wg wg-quick tailscale ipset netplan brctl",
        |call| {
            if call.has_word(CHANGES) {
                changes(call);
            }
        },
    ),
    ("ifconfig iwconfig", |call| {
        // An interface's name alone shows it.
        if call.args("").from(1).iter().any(|word| !among(word, "inet inet6")) {
            changes(call);
        }
    }),
    ("ifup ifdown dhclient iptables-restore ip6tables-restore", changes),
    ("iptables ip6tables iptables-nft iptables-legacy ebtables arptables", |call| {
        let args = call.args("-t --table");
        if args.has("-L --list -S --list-rules -C --check -h -V") && !args.has("-Z -F") {
            call.changes_nothing();
        } else {
            changes(call);
        }
    }),
    ("firewall-cmd", |call| {
        let reads = ["--list", "--get", "--query", "--info", "--state", "--zone", "--permanent"];
        let mut options = call.words.iter().filter(|word| word.starts_with('-'));
        if !options.all(|option| reads.iter().any(|start| option.starts_with(start))) {
            changes(call);
        }
    }),
    ("pfctl", |call| {
        if call.args("-s -a -t").has("-d -e -E -f -F -k -T") {
            changes(call);
        }
    }),
];

const CHANGES: &str = "add del delete set change replace append prepend flush restore modify up down on off block \
    connect disconnect destroy apply revert addbr delbr addif delif";

/// The verb follows the object, as in `ip link set`. In `ip link show up`, `up` is a filter.
fn ip(call: &mut Call) {
    let is_valued = |word: &String| among(word, "-n -netns -f -family");
    let mut words = call.words;
    while let [option, rest @ ..] = words
        && option.starts_with('-')
    {
        words = rest.get(usize::from(is_valued(option))..).unwrap_or_default();
    }
    match words {
        [_, verb, _, line @ ..] if verb == "exec" => call.starts(line),
        [_, verb, ..] if among(verb, CHANGES) || among(verb, "a d f") => changes(call),
        [object, _, verb, ..] if object == "xfrm" && among(verb, CHANGES) => changes(call),
        _ if call.has_word("-b -batch") => changes(call),
        _ => {}
    }
}
