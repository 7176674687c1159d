// Renders /openapi.json, with a form to try each operation.

import { ask, byId, element, marked, send } from "./page.js";

const nameOf = (schema) => schema.$ref.split("/").at(-1);
const bodyOf = (part) => part.content["application/json"].schema;
const code = (text) => element("code", {}, text);
const prose = (text = "", name = "p") => element(name, {}, ...marked(text, "`", "code"));
const card = (id, ...content) => element("section", { className: "card stack", id }, ...content);
const joined = (items, separator) => items.flatMap((item, index) => (index ? [separator, item] : [item]));

function typeOf(schema) {
  if (schema.$ref) return element("a", { href: `#${nameOf(schema)}` }, nameOf(schema));
  if (schema.anyOf) return typeOf(schema.anyOf[0]);
  if (schema.items) return element("span", {}, "list of ", typeOf(schema.items));
  return schema.const ? JSON.stringify(schema.const) : schema.type;
}

function table(headings, rows) {
  const row = (name, cells) => element("tr", {}, ...cells.map((cell) => element(name, {}, cell)));
  const body = [row("th", headings), ...rows.map((cells) => row("td", cells))];
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, ...body));
}

/** The same request for a POSIX shell, where nothing is special between single quotes. */
function curlLine(path, body, needsToken) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const parts = [`curl ${quoted(location.origin + path)}`];
  if (needsToken) parts.push('-H "Authorization: Bearer $VERLAN_TOKEN"');
  if (body !== undefined) parts.push("-H 'Content-Type: application/json'", `--data-raw ${quoted(body)}`);
  return parts.join(" \\\n  ");
}

/** The status and the body of a response, whether it is an answer or a refusal. */
async function outcome(path, body) {
  try {
    const response = await send(path, body);
    let text = await response.text();
    if (response.headers.get("Content-Type")?.includes("json")) text = JSON.stringify(JSON.parse(text), null, 2);
    const status = `${response.status} ${response.statusText}`.trim();
    const badge = element("span", { className: `badge ${response.ok ? "good" : "bad"}` }, status);
    return [element("div", {}, badge), element("pre", { tabIndex: 0 }, text)];
  } catch (error) {
    return [element("p", { className: "notice bad" }, error.message)];
  }
}

function trial({ api, models, needsToken }, path, { parameters = [], requestBody }) {
  const choices = parameters.map(({ name, schema }) => {
    const values = schema.enum?.toReversed() ?? models.map((model) => model.name);
    return element("select", { name, ariaLabel: name }, ...values.map((value) => element("option", {}, value)));
  });
  let body;
  if (requestBody) {
    const value = JSON.stringify(api.components.schemas[nameOf(bodyOf(requestBody))].examples[0]);
    body = element("textarea", { value, rows: 3, spellcheck: false, ariaLabel: "The body of the request" });
  }
  const url = () => choices.reduce((filled, { name, value }) => filled.replace(`{${name}}`, encodeURIComponent(value)), path);
  const curl = element("pre", { className: "curl", tabIndex: 0 });
  const showCurl = () => (curl.textContent = curlLine(url(), body?.value, needsToken && path !== "/health"));
  showCurl();
  const answer = element("div", { className: "stack answer" });
  const row = element("div", { className: "row" }, ...choices, element("button", { className: "primary" }, "Try it"));
  const onsubmit = async (event) => {
    event.preventDefault();
    answer.replaceChildren(element("p", { className: "muted" }, "Waiting for the server…"));
    answer.replaceChildren(...(await outcome(url(), body?.value)));
  };
  return element("form", { className: "stack", oninput: showCurl, onsubmit }, body, curl, row, answer);
}

/** Each field of an answer says which stage adds it, so this table cannot fall behind them. */
function stagesTable(api, stages) {
  const rows = stages.map((stage) => {
    const lines = Object.entries(api.components.schemas).flatMap(([name, { properties }]) => {
      const fields = Object.keys(properties).filter((field) => properties[field]["x-stage"] === stage);
      const link = element("a", { href: `#${name}` }, name);
      return fields.length ? [element("div", {}, link, ": ", ...joined(fields.map(code), ", "))] : [];
    });
    return [code(stage), element("div", {}, ...lines)];
  });
  return Object.assign(table(["Stage", "What it adds to those above"], rows), { id: "stages" });
}

function operationCard(server, path, method, operation) {
  const rows = Object.entries(operation.responses).map(([status, response]) => [
    status,
    typeOf(bodyOf(response)),
    prose(response.description, "span"),
  ]);
  if (operation.requestBody) rows.unshift(["Request", typeOf(bodyOf(operation.requestBody)), "As JSON."]);
  const stages = operation.parameters?.find(({ name }) => name === "stage")?.schema.enum;
  return card(
    operation.operationId,
    element("h2", {}, element("span", { className: "badge" }, method.toUpperCase()), " ", code(path)),
    prose(operation.description),
    trial(server, path, operation),
    stages && stagesTable(server.api, stages),
    table(["Status", "Body", "Meaning"], rows),
  );
}

function schemaCard([name, { description, properties, required = [] }]) {
  const rows = Object.entries(properties).map(([field, schema]) => [
    element("code", {}, field, required.includes(field) ? "" : element("span", { className: "muted" }, "?")),
    typeOf(schema),
    prose(schema.description, "span"),
  ]);
  return card(name, element("h3", {}, name), prose(description), table(["Field", "Type", "Meaning"], rows));
}

try {
  const [api, models, stranger] = await Promise.all([
    ask("/openapi.json"),
    ask("/api/models"),
    fetch("/api/models", { credentials: "omit" }), // Without the cookie, as curl would ask.
  ]);
  const server = { api, models, needsToken: stranger.status === 401 };
  byId("reference").append(
    element("h1", {}, `${api.info.title} API ${api.info.version}`),
    prose(api.info.description),
    element("p", {}, "For client generators: ", element("a", { href: "/openapi.json" }, "openapi.json"), "."),
    ...Object.entries(api.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => operationCard(server, path, method, operation)),
    ),
    element("h2", {}, "Objects"),
    prose("A field marked `?` may be absent."),
    ...Object.entries(api.components.schemas).map(schemaCard),
  );
} catch (error) {
  byId("reference").append(element("p", { className: "notice bad", role: "alert" }, `${error.message} Reload to try again.`));
}
