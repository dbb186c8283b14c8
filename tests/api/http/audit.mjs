// Prints the results of the GraphQL over HTTP audit. Takes the endpoint and a key.
import { auditServer } from "graphql-http";

const [url, key] = process.argv.slice(2);
const fetchFn = (address, options) =>
  fetch(address, { ...options, headers: { ...options?.headers, Authorization: `Bearer ${key}` } });
const results = await auditServer({ url, fetchFn });
console.log(JSON.stringify(results.map(({ name, status, reason }) => ({ name, status, reason }))));
