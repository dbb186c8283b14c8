// Formatting of numbers and enum values.

export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

export const count = (value, noun, digits = 0) => `${number(value, digits)} ${noun}${value === 1 ? "" : "s"}`;

/** Two significant digits, however large or small the value is. */
export function figure(value) {
  if (value && (value < 0.001 || value >= 100_000)) return value.toExponential(1);
  return value >= 100 ? number(value) : value.toPrecision(value >= 10 ? 3 : 2);
}

/** "WORLDVIEW" reads "Worldview". */
export const title = (name) => name[0] + name.slice(1).toLowerCase();

export function excerpt(text, maxLength = 120) {
  const characters = [...text];
  return characters.length > maxLength ? `${characters.slice(0, maxLength).join("").trimEnd()}…` : text;
}
