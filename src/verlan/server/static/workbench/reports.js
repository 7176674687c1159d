// Progress and agreement.

import * as api from "./api.js";
import { fill, h, number } from "./dom.js";
import { meaning } from "./labels.js";

export async function reportsPage(page) {
  const tables = await api.get("/reports");
  const shown = (value, fractional) => (typeof value !== "number" ? value : fractional ? value.toFixed(2) : number(value));
  const table = ({ title, columns, rows, note, fractional }) => {
    const about = (value, at) => (at === 0 && meaning(columns[0].toLowerCase(), value)) || null; // in a table by label
    const cell = (tag, value, at) => h(tag, { title: about(value, at), class: [typeof rows[0]?.[at] === "number" && "number"] }, shown(value, fractional[at]));
    const body = rows.map((row) => h("tr", null, row.map((value, at) => cell("td", value, at))));
    const head = h("tr", null, columns.map((name, at) => cell("th", name, at)));
    const size = columns.length > 6 ? "whole" : title.startsWith("Agreement by") ? "third" : "half";
    return h("section.card", { class: [size] }, h("h2", null, title), h("div.scroll", { tabindex: 0, role: "group", "aria-label": title }, h("table", null, head, body)), note && h("p.muted.small", null, note));
  };
  const { adjudicator, double } = api.session;
  const absent = adjudicator ? "Agreement appears here once two annotators have finished the same post." : "Agreement is shown to adjudicators.";
  const scored = tables.some(({ title }) => title === "Agreement");
  fill(page, h("h1", null, double ? "Progress and agreement" : "The project"), h("div.reports", null, tables.map(table)), double && !scored && h("p.muted", null, absent));
}
