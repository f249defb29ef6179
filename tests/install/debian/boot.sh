# Starts a throw-away copy of the Debian root in $1, whose changes go to the folder $2. It is the first process of new
# mount and process namespaces, so every mount and every process inside ends when its input closes.
set -eu
PATH=/usr/sbin:/usr/bin:/sbin:/bin

cd "$2"
mkdir changes work root
mount -t overlay overlay -o "lowerdir=$1,upperdir=$2/changes,workdir=$2/work" root
cd root
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t devpts -o newinstance,ptmxmode=0666 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
hostname localhost
echo '127.0.0.1 localhost' >etc/hosts

# A chroot would not do, as Linux refuses it the user namespace that Drover's sandbox needs.
mkdir machine
pivot_root . machine
cd /
umount --lazy /machine
rmdir /machine

useradd --create-home --shell /bin/bash user
echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
echo booted
# While it waits, bash reaps the orphans that it adopts.
read -r || true
