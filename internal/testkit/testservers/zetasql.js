// Usage: node zetasql.js PROTO_FOLDER ZETASQL_PORT PORT
// Serves ZetaSQL's gRPC service as JSON over HTTP, on loopback.
//
// POST /analyze or /evaluate takes {sql, tables}. A table is {name, query}, where
// the query gives its rows. /evaluate answers with the first column, which must be text.
// A refusal is status 400 with ZetaSQL's message.
const http = require("node:http");
const { json } = require("node:stream/consumers");
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const [protos, innerPort, port] = process.argv.slice(2);
const { zetasql } = grpc.loadPackageDefinition(loader.loadSync("local_service.proto", { includeDirs: [protos] }));
const client = new zetasql.local_service.ZetaSqlLocalService(`127.0.0.1:${innerPort}`, grpc.credentials.createInsecure(), {
  "grpc.max_receive_message_length": -1,
  "grpc.enable_http_proxy": 0,
});
const call = (method, request) => promisify(client[method]).call(client, request);

async function newRequest() {
  const languageOptions = { ...(await call("getLanguageOptions", { maximumFeatures: true })), productMode: "PRODUCT_EXTERNAL" };
  return { options: { languageOptions, defaultTimezone: "UTC" }, simpleCatalog: { builtinFunctionOptions: { languageOptions } } };
}

const evaluated = new Map(); // the tables, by their queries

async function tableOf(query) {
  if (!evaluated.has(query)) {
    evaluated.set(query, await call("evaluateQuery", { ...(await newRequest()), sql: query }));
  }
  return evaluated.get(query);
}

// The resolved tree is nested too deeply to decode, and only a refusal matters.
function analyze(request) {
  const { path, requestSerialize } = client.analyze;
  return promisify(client.makeUnaryRequest).call(client, path, requestSerialize, () => ({}), request);
}

async function answer(path, { sql, tables }) {
  const request = await newRequest();
  const tableContent = {};
  request.simpleCatalog.table = [];
  for (const { name, query } of tables) {
    const { prepared, content } = await tableOf(query);
    request.simpleCatalog.table.push({ name, column: prepared.columns });
    tableContent[name] = content;
  }
  if (path === "/analyze") {
    await analyze({ ...request, sqlStatement: sql });
    return [];
  }
  const { content } = await call("evaluateQuery", { ...request, sql, tableContent });
  return (content.tableData?.row ?? []).map((row) => row.cell[0].stringValue);
}

http
  .createServer(async (request, response) => {
    try {
      response.end(JSON.stringify(await answer(request.url, await json(request))));
    } catch (error) {
      response.writeHead(400).end(error.message);
    }
  })
  .listen(port, "127.0.0.1");
