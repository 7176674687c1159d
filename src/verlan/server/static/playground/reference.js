// Renders /openapi.json, with a form to try each operation.

import { ask, element } from "./page.js";

const [api, models] = await Promise.all([ask("/openapi.json"), ask("/api/models")]);
const nameOf = (schema) => schema.$ref.split("/").at(-1);

/** Text in which `backquotes` mark code. */
function prose(text = "", name = "p") {
  const parts = text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return element(name, {}, ...parts);
}

function typeOf(schema) {
  if (schema.$ref) return element("a", { href: `#${nameOf(schema)}` }, nameOf(schema));
  if (schema.anyOf) return typeOf(schema.anyOf[0]);
  if (schema.items) return element("span", {}, "list of ", typeOf(schema.items));
  return schema.const ? JSON.stringify(schema.const) : schema.type;
}

function table(headings, rows) {
  const row = (name, cells) => element("tr", {}, ...cells.map((cell) => element(name, {}, cell)));
  const body = [row("th", headings), ...rows.map((cells) => row("td", cells))];
  return element("div", { className: "scroll" }, element("table", {}, ...body));
}

function trial(path, { parameters = [], requestBody }) {
  const choices = parameters.map(({ name, schema }) => {
    const options = (schema.enum?.toReversed() ?? models.map((model) => model.name)).map((value) => element("option", {}, value));
    return element("select", { name, ariaLabel: name }, ...options);
  });
  let body;
  if (requestBody) {
    const [example] = api.components.schemas[nameOf(requestBody.content["application/json"].schema)].examples;
    const lang = (models.find((model) => model.language === example.lang) ?? models[0]).name;
    const value = JSON.stringify({ ...example, lang });
    body = element("textarea", { value, rows: 3, spellcheck: false, ariaLabel: "The body of the request" });
  }
  const answer = element("pre", { hidden: true });
  const send = element("button", { className: "primary" }, "Try it");
  send.onclick = async () => {
    const url = choices.reduce((filled, { name, value }) => filled.replace(`{${name}}`, value), path);
    answer.textContent = await ask(url, body?.value).then(
      (json) => JSON.stringify(json, null, 2),
      (error) => error.message,
    );
    answer.hidden = false;
  };
  return [body, element("div", { className: "row" }, ...choices, send), answer];
}

function operationCard(path, method, operation) {
  const contentOf = (part) => typeOf(part.content["application/json"].schema);
  const rows = Object.entries(operation.responses).map(([status, response]) => [
    status,
    contentOf(response),
    response.description,
  ]);
  if (operation.requestBody) rows.unshift(["Request", contentOf(operation.requestBody), "As JSON."]);
  return element(
    "section",
    { className: "card stack", id: operation.operationId },
    element("h2", {}, element("span", { className: "badge" }, method.toUpperCase()), " ", element("code", {}, path)),
    prose(operation.description),
    table(["Status", "Body", "Meaning"], rows),
    ...trial(path, operation),
  );
}

function schemaCard([name, { description, properties, required = [] }]) {
  const rows = Object.entries(properties).map(([field, schema]) => [
    element("code", {}, field, required.includes(field) ? "" : element("span", { className: "muted" }, "?")),
    typeOf(schema),
    prose(schema.description, "span"),
  ]);
  const fields = table(["Field", "Type", "Meaning"], rows);
  return element("section", { className: "card stack", id: name }, element("h3", {}, name), prose(description), fields);
}

document.getElementById("reference").append(
  element("h1", {}, `${api.info.title} API ${api.info.version}`),
  prose(api.info.description),
  element("p", {}, "For client generators: ", element("a", { href: "/openapi.json" }, "openapi.json"), "."),
  ...Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => operationCard(path, method, operation)),
  ),
  element("h2", {}, "Objects"),
  prose("A field marked `?` may be absent."),
  ...Object.entries(api.components.schemas).map(schemaCard),
);
