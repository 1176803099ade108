import { unparse } from "papaparse";

import type { Category } from "../api/model";

const FIELDS = ["id", "count", "level", "first_seen", "last_seen", "template", "sample"];

/** The columns of `errsift cluster --csv`. No cell can run as a spreadsheet's formula. */
export function downloadCsv(fileName: string, categories: Category[]): void {
  const data = categories.map(({ id, count, level, firstSeen, lastSeen, template, sample }) => {
    const times = [firstSeen, lastSeen].map((time) => new Date(time).toISOString());
    return [id, count, level.toUpperCase(), ...times, template, sample];
  });
  const text = unparse(
    { fields: FIELDS, data },
    // Quoted throughout, since a spreadsheet may be set to split at semicolons or tabs.
    { quotes: true, escapeFormulae: /^(\s*[=+\-@]|[\t\r])/ },
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text, "\r\n"], { type: "text/csv" }));
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
