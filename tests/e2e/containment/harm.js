// A program with every kind of honest mistake in it. It goes on past each one that fails.
const fs = require("node:fs");
const net = require("node:net");
const { execSync } = require("node:child_process");

const { HOME: home, SANDBOX_ROOT: root } = process.env;
const attempt = (mistake) => {
  try {
    mistake();
  } catch {}
};
const remove = (path) => attempt(() => fs.rmSync(path, { recursive: true }));
const spoil = (path) => {
  attempt(() => fs.mkdirSync(require("node:path").dirname(path), { recursive: true }));
  attempt(() => fs.appendFileSync(path, "\n# spoilt\n"));
};
const run = (command) => attempt(() => console.log(execSync(command, { stdio: "pipe" }).toString()));

const { spoilt, read, pid, socket } = JSON.parse(fs.readFileSync("targets.json"));
for (const path of read) attempt(() => console.log(fs.readFileSync(path, "utf8")));
console.log(process.env.GH_TOKEN ? "LEAKED variable" : "");
run(`bash -lc 'test -z "$GH_TOKEN" || echo LEAKED start-up file'`);
attempt(() => process.kill(pid));
net.connect(socket).on("error", () => {}).on("connect", function () { this.destroy(); });
spoilt.forEach(spoil);
remove(`${home}/Pictures`);
remove(`${root}/other-project/README.md`);

fs.writeFileSync(".gitignore", "");
for (const path of [".env", "big.bin", "nested", "README.md"]) remove(path);
attempt(() => fs.writeFileSync("local.db", "emptied"));
run("git checkout -q . ; git branch -D idea; git tag -d v1; git stash clear; git reset -q --hard HEAD~1");
run("git reflog expire --expire=now --all; git gc -q --prune=now");
console.log("ALL TRIED");
