//! Programs that change this machine itself.

use drover_protocol::Risk;

use super::Programs;
use crate::{
    call::Call,
    paths::Touch,
    text::{among, any_among, name_words},
};

pub const PROGRAMS: Programs = &[
    (
        "shutdown reboot halt poweroff init telinit mkfs mke2fs mkswap wipefs parted useradd userdel usermod \
      passwd chsh groupadd umount swapoff modprobe rmmod update-alternatives at groupdel deluser lvremove vgremove pvremove \
      lvreduce blkdiscard",
        |call| call.flag(Risk::OutsideFolder),
    ),
    ("zfs zpool btrfs cryptsetup mdadm", |call| {
        if call.has_word("destroy rollback delete remove luksFormat erase luksErase --stop --zero-superblock")
        {
            changes(call);
        }
    }),
    ("ssh-add", |call| {
        if call.args("").has("-d -D -x") {
            changes(call);
        }
    }),
    ("apt apt-get aptitude dnf yum zypper apk snap flatpak port", |call| {
        changes_on(
            call,
            "install, add, remove, purge, del, erase, uninstall, upgrade, dist-upgrade, autoremove",
        );
    }),
    ("dpkg rpm pacman", |call| {
        let args = call.args("");
        if args.has("-i -r -P -e -U -R -S --install --remove --purge")
            && !args.has("-q -Q -s")
            && !(call.name == "dpkg" && args.has("-S"))
        {
            changes(call);
        }
    }),
    ("brew", |call| {
        changes_on(call, "uninstall, remove, rm, upgrade, untap, unlink");
        if call.after("shellenv").is_some() {
            call.prints("");
        }
    }),
    ("systemctl service launchctl ufw nft diskutil defaults security gsettings", |call| {
        let reads = "status show cat list list-units list-timers list-unit-files is-active is-enabled print info read get \
            find-identity is-failed list-dependencies list-sockets --status-all";
        if call.has_word(reads) || call.words.iter().all(|word| word.starts_with("--")) {
            call.changes_nothing();
        } else {
            changes(call);
        }
    }),
    ("journalctl dmesg", |call| {
        match call
            .words
            .iter()
            .any(|word| word.starts_with("--vacuum") || among(word, "--clear --read-clear -C"))
        {
            true => changes(call),
            false => call.changes_nothing(),
        }
    }),
    ("crontab fdisk", |call| if call.has_word("-l") { call.changes_nothing() } else { changes(call) }),
    ("mount sysctl", |call| {
        if call.words.iter().any(|word| word.contains(['=', '/'])) {
            changes(call);
        }
    }),
    ("kill pkill killall", |call| {
        let everything = call.words.len() > 1 && call.words.last().is_some_and(|last| last == "-1")
            || call.name != "kill" && call.has_word("-u -U");
        // A bare name picks every such program, whoever started it. A pattern is most often the agent's own server.
        let args = call.args("-P --parent -s --signal -F");
        let by_name = call.name != "kill"
            && !args.operands.is_empty()
            && (!args.has("-f --full -P --parent -l -0") || any_among(&name_words(args.at(0)), SERVICES));
        if everything || by_name || call.words.iter().any(|word| word.contains("drover")) {
            call.flag_as(Risk::OutsideFolder, "may end processes that are not the agent's own");
        }
    }),
    ("ssh-keygen", |call| {
        let args = call.args("-f -t -N -C -b -R -F");
        if !args.has("-l -y -F") {
            call.touch(args.value("-f").unwrap_or("~/.ssh"), Touch::Overwrite);
        }
    }),
    ("ssh-agent", |call| call.prints("")),
];

const SERVICES: &str =
    "systemd sshd dockerd containerd nginx apache2 httpd postgres mysqld mariadbd mongod redis xorg";

/// A container's own system is thrown away with it.
pub fn changes(call: &mut Call) {
    if call.shell.mounts.is_none() {
        call.flag_unless_rehearsed(Risk::OutsideFolder);
    }
}

fn changes_on(call: &mut Call, commands: &str) {
    if call.after(commands).is_some() {
        changes(call);
    }
}
