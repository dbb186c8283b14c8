// Fields for numbers. A browser's own number field drops a comma that its language does not expect, so that 12,50
// becomes 1250. These are text fields, and are read here.

import { field, FieldError } from "./form.js";

export const numberField = (label, props) => field(label, "input", { inputmode: "decimal", ...props });

// Each matches a whole part and a fraction, with or without separators between the thousands.
const WITH_POINT = /^(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.(\d*))?$/;
const WITH_COMMA = /^(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?$/;

/** Returns the number as a string with a decimal point, so that an exact amount stays exact. */
export function decimal(name, typed) {
  const text = typed.normalize("NFKC").trim();
  const [first, second] = [WITH_POINT, WITH_COMMA]
    .map((pattern) => text.match(pattern))
    .filter(Boolean)
    .map(([, whole, fraction]) => (whole.replace(/\D/g, "") || "0") + (fraction ? `.${fraction}` : ""));
  if (!first || !/\d/.test(text)) throw new FieldError(name, "must be a number of zero or more, such as 12.50.");
  if (second && second !== first) {
    throw new FieldError(name, `could mean ${plainly(first)} or ${plainly(second)}. Type the one that you mean.`);
  }
  return first;
}

/** Three decimals look like thousands, so the number is written with fewer or with more. */
const plainly = (number) => (/\.\d\d[1-9]$/.test(number) ? `${number}0` : String(Number(number)));
