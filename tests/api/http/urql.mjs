// Prints what urql makes of each kind of operation. Takes the endpoint and a key.
import { Client, fetchExchange } from "@urql/core";

const [url, key] = process.argv.slice(2);
const SAVE = "mutation($text: String!) { noteSave(note: {kind: LESSON, text: $text}) { outcome } }";
const LESSONS = "{ lessons { text } }";
const ADDED = 'subscription { lessonAdded(after: "0") { text } }';

function connect(secret) {
  const fetchOptions = { headers: { Authorization: `Bearer ${secret}` } };
  return new Client({ url, exchanges: [fetchExchange], fetchOptions, fetchSubscriptions: true });
}

function summary({ data, error }) {
  if (error?.networkError) return error.message;
  return error ? [error.response.status, ...error.graphQLErrors.map(({ extensions }) => extensions.code)] : data;
}

const client = connect(key);
const results = {
  mutation: await client.mutation(SAVE, { text: "Ask Zoë first" }),
  get: await client.query(LESSONS, {}, { preferGetMethod: "force" }),
  post: await client.query(LESSONS, {}, { preferGetMethod: false }),
  misspelt: await client.query("{ lesons { text } }"),
  blank: await client.mutation(SAVE, { text: " " }),
  badKey: await connect("wrong").query(LESSONS),
  badKeySubscription: await connect("wrong").subscription(ADDED),
};
await new Promise((resolve) => {
  client.subscription(ADDED).subscribe((result) => {
    if (results.replayed || result.error) {
      results.live = result;
      resolve();
    } else {
      results.replayed = result;
      client.mutation(SAVE, { text: "Count the stock twice" }).toPromise();
    }
  });
});
console.log(JSON.stringify(Object.fromEntries(Object.entries(results).map(([name, one]) => [name, summary(one)]))));
process.exit(); // The subscription is still open.
