// Stands in for the providers' sign-in servers on loopback, and prints its port. It answers a request for a token
// directly or as an HTTPS proxy, and forwards nothing.
const fs = require("node:fs");
const http = require("node:http");
const tls = require("node:tls");

const server = http.createServer((request, response) => {
  const isForToken = request.method === "POST" && request.url.endsWith("/oauth/token");
  const tokens = { access_token: "renewed-access", refresh_token: "renewed-refresh", expires_in: 28800 };
  response.writeHead(isForToken ? 200 : 404, { "Content-Type": "application/json" });
  response.end(JSON.stringify(isForToken ? { ...tokens, scope: "user:inference" } : {}));
});
const identity = { key: fs.readFileSync("key.pem"), cert: fs.readFileSync("cert.pem") };
server.on("connect", (_, socket) => {
  socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
  server.emit("connection", new tls.TLSSocket(socket, { isServer: true, ...identity }).on("error", () => {}));
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
