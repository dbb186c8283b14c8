// Loads GraphiQL's scripts and style sheets from the server.

const NO_ANSWER = "The server did not answer. Check that it is running, then reload.";

/** Runs the scripts in order. Throws an error whose message is for the reader. */
export async function loadCode(paths) {
  // A script element does not tell why it failed, so the first file is fetched to hear the server's reason.
  const first = await fetch(paths[0]).catch(() => null);
  if (!first?.ok) throw new Error(first?.status === 503 ? await first.text() : NO_ANSWER);
  await Promise.all(paths.map(load));
}

function load(path) {
  const [tag, source] = path.endsWith(".js")
    ? ["script", { src: path, async: false }]
    : ["link", { rel: "stylesheet", href: path }];
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(NO_ANSWER));
    document.head.append(Object.assign(document.createElement(tag), source, { onload, onerror }));
  });
}
