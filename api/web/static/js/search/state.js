// What is being searched for. It lives in the address, so a reload and the Back button keep it.

import { amend, amended, parameter, parameterList } from "../core/router.js";
import { filters } from "../memory/filters.js";

const NO_SEARCH = { q: null, thorough: null, tag: null, kind: null, status: null, note: null, review: null };

export const typedText = () => parameter("q") ?? "";
export const chosenTags = () => parameterList("tag");
export const isThorough = () => parameter("thorough") !== null;

export const searchFilter = filters("all", { get: parameter, set: (name, value) => amend({ [name]: value }) });

/** Filters end with their search, so that the next one does not quietly miss things. */
const changesFor = (text, tags) =>
  text.trim() || tags.length ? { q: text || null, tag: tags, note: null } : { ...NO_SEARCH, q: text || null };

export const type = (text) => amend({ ...changesFor(text, chosenTags()), thorough: null });
export const searchThoroughly = () => typedText().trim() && amend({ thorough: "1" });
export const clearSearch = () => amend(NO_SEARCH);
export const searchLink = (text, tags) => amended(changesFor(text, tags));
