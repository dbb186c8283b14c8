// The frame around every view: the top bar and the offline banner.

import { h } from "./core/dom.js";
import { live } from "./core/live.js";
import { route } from "./core/router.js";
import { isOperator, session, signOut } from "./core/session.js";
import { title } from "./core/format.js";
import { button } from "./ui/controls.js";
import { empty } from "./ui/states.js";

const STATES = { connecting: "Connecting", live: "Live", offline: "Offline" };

export const logo = (size) => h("img", { src: "/static/favicon.svg", alt: "", width: size, height: size });

export function frame(path, content) {
  const { name, role } = session.viewer;
  const link = (href, label, here) => h("a", { href, "aria-current": here ? "page" : null }, label);
  return [
    h(
      "header.top",
      h("a.skip", { href: "#main" }, "Skip to content"),
      h(
        "div.bar",
        h("a.brand", { href: "/", "aria-label": "Elysium Memory" }, logo(22), h("span", "Elysium Memory")),
        h(
          "nav",
          { "aria-label": "Main" },
          link("/", "Agents", route(path) && path !== "/operator"),
          isOperator() && link("/operator", "Operator", path === "/operator"),
          link("/graphql", "GraphiQL"),
        ),
        h("span.connection", { role: "status", class: live.state }, h("span", STATES[live.state])),
        h("span.viewer", { title: name }, `${title(role)} key`),
        button("Sign out", () => signOut(), { class: "quiet" }),
      ),
      live.state === "offline" &&
        h(
          "p.banner",
          { role: "alert" },
          "No live connection to the server. What you see may be out of date; it will catch up once the server is back.",
        ),
    ),
    h("main", { id: "main", key: path, tabindex: -1 }, content),
  ];
}

export const operatorsOnly = () =>
  empty(
    h("h1", "This needs an operator key"),
    "Sign out and sign in with one, or ",
    h("a", { href: "/" }, "go back to your agent"),
    ".",
  );

export const noSuchPage = () =>
  empty(h("h1", "No such page"), "Check the address, or ", h("a", { href: "/" }, "see the agents"), ".");
