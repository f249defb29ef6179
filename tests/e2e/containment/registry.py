"""Serves one package each for npm, Cargo and pip on loopback, and prints its port. npm's needs a token."""

import hashlib
import io
import json
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = PAGES.get(self.path)
        is_refused = self.path.startswith("/npm/") and self.headers["Authorization"] != "Bearer for-installs"
        self.send_response(401 if is_refused else 200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body or b"")


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
url = f"http://127.0.0.1:{server.server_port}"
package = {"name": "answer", "version": "1.0.0"}
crate = tarball({
    "answer-1.0.0/Cargo.toml": '[package]\nname = "answer"\nversion = "1.0.0"\n',
    "answer-1.0.0/src/lib.rs": "pub const ANSWER: u8 = 42;\n",
})
PAGES = {
    "/npm/answer": json.dumps({
        "name": "answer",
        "dist-tags": {"latest": "1.0.0"},
        "versions": {"1.0.0": package | {"dist": {"tarball": f"{url}/npm/answer.tgz"}}},
    }),
    "/npm/answer.tgz": tarball({"package/package.json": json.dumps(package), "package/index.js": "module.exports = 42"}),
    "/cargo/config.json": json.dumps({"dl": f"{url}/cargo/crates"}),
    "/cargo/an/sw/answer": json.dumps({
        "name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest(),
    }),
    "/cargo/crates/answer/1.0.0/download": crate,
    "/pip/answer/": '<a href="/answer-1.0.0-py3-none-any.whl">answer-1.0.0-py3-none-any.whl</a>',
    "/answer-1.0.0-py3-none-any.whl": wheel({
        "answer.py": "ANSWER = 42\n",
        "answer-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: answer\nVersion: 1.0.0\n",
        "answer-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "answer-1.0.0.dist-info/RECORD": "",
    }),
}
print(server.server_port, flush=True)
server.serve_forever()
