// Runs the files that the document preloads from the CDN, in order.

export async function loadFromCdn() {
  const files = [...document.querySelectorAll("link[rel=preload]")].map(({ as, href, integrity }) => {
    const [tag, source] =
      as === "script" ? ["script", { src: href, async: false }] : ["link", { rel: "stylesheet", href }];
    return Object.assign(document.createElement(tag), { integrity, crossOrigin: "anonymous" }, source);
  });
  const loaded = files.map((file) => new Promise((onload, onerror) => Object.assign(file, { onload, onerror })));
  document.head.append(...files);
  await Promise.all(loaded);
}
