// Checks the operations against the server's schema, and writes them with the types of their variables and results.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as documentsPlugin from "@graphql-codegen/typed-document-node";
import * as typesPlugin from "@graphql-codegen/typescript-operations";
import { parse, visit } from "graphql";

const OUTPUT = "src/generated.ts";
const OPERATIONS = "../operations";
const PYTHON_ONLY = ["operating.graphql", "tools.graphql"];
const files = readdirSync(OPERATIONS).filter((name) => name.endsWith(".graphql") && !PYTHON_ONLY.includes(name));
const read = (file) => parse(readFileSync(file, "utf8"));
// The descriptions are the Python client's docstrings, and would be sent with every request.
const undescribed = (document) =>
  visit(document, { StringValue: (_, key) => (key === "description" ? null : undefined) });

const code = await codegen({
  filename: OUTPUT,
  schema: read("../../schema.graphql"),
  documents: files.map((name) => ({ location: name, document: undescribed(read(`${OPERATIONS}/${name}`)) })),
  pluginMap: { types: typesPlugin, documents: documentsPlugin },
  plugins: [{ types: {} }, { documents: {} }],
  config: {
    documentMode: "string",
    inlineFragmentTypes: "combine",
    useTypeImports: true,
    skipTypename: true,
    strictScalars: true,
    scalars: {
      ID: "string",
      Date: "./scalars.js#Day",
      DateTime: { input: "./scalars.js#Time", output: "./scalars.js#DateTime" },
      Decimal: { input: "string | number", output: "./scalars.js#Decimal" },
      JSON: { input: "unknown", output: "./scalars.js#Json" },
    },
  },
});
// The plugin takes one small type from a package that would make every user install `graphql`.
writeFileSync(OUTPUT, code.replace("@graphql-typed-document-node/core", "./requests.js"));
