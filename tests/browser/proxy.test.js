// The page behind a gateway that ends TLS and serves it below a path.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { request as forward } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { compile, execute, inBrowser, startServer, startService, work } from "./lab.js";
import { button, copy, downloadReport, jobIs, link, region, sees, signIn, start, upload } from "./operator.js";

const PREFIX = "/conformity/lab";
const TOKEN = "a-token-for-the-gateway";
const [keyFile, certificateFile] = [join(work, "gateway.key"), join(work, "gateway.pem")];
await execute("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1",
  "-subj", "/CN=lab.localhost", "-addext", "subjectAltName=DNS:lab.localhost", "-keyout", keyFile, "-out", certificateFile);

/** Forwards what is below the prefix to `upstream()`, and lists in `strays` what is not. */
async function startGateway(upstream) {
  const strays = [];
  const { url } = await startService((request, response) => {
    if (!request.url.startsWith(`${PREFIX}/`)) {
      strays.push(request.url);
      return response.writeHead(404).end();
    }
    const sent = forward(upstream() + request.url.slice(PREFIX.length), { method: request.method, headers: request.headers });
    sent.on("response", (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    sent.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end("<h1>Bad gateway</h1>")));
    request.pipe(sent);
  }, { key: await readFile(keyFile), cert: await readFile(certificateFile) });
  // Browsers and curl take every name under `localhost` to be loopback. The server knows it only from `allowed_hosts`.
  return { host: `lab.localhost:${new URL(url).port}`, strays };
}

test("a package goes from upload to verdict and download through the gateway, and a restart is outlasted", async () => {
  const gateway = await startGateway(() => server.url);
  const base = `https://${gateway.host}${PREFIX}`;
  const server = await startServer({ TESTLAB_API_TOKEN: TOKEN, TESTLAB_ALLOWED_HOSTS: `["${gateway.host}"]`, TESTLAB_MOCK_PUBLIC_URL: base });
  const hook = await compile("hook");
  await inBrowser(`${base}/`, async (page) => {
    await signIn(page, TOKEN);
    await upload(page, hook);
    await start(page);
    const command = await copy(region(page, "Waiting for a call"));
    assert.ok(command.includes(`${base}/runs/`), command);
    await execute("env", `CURL_CA_BUNDLE=${certificateFile}`, "sh", "-c", command);
    await jobIs(page, "PASSED");
    assert.equal(JSON.parse(await readFile(await downloadReport(page, "JSON"), "utf8")).status, "PASSED");
    assert.match(await readFile(await downloadReport(page, "Evidence"), "latin1"), /^PK.*attestation\.json/s);

    await server.stop("SIGTERM");
    await link(page, "Run again").click();
    await sees(page, "The connection to the server is lost");
    await server.restart();
    await button(page, "Start").waitFor();
    await link(page, "API").click();
    await sees(page, "/testlab/run/package");
  }, { ignoreHTTPSErrors: true, expected: /status of (401|502)/ });
  assert.deepEqual(gateway.strays, []);
});
