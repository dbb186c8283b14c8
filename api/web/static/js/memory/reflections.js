// Progress toward the next reflection, and the timeline of earlier ones.

import { h } from "../core/dom.js";
import { RECENT_EXPERIENCE, REFLECTIONS, REQUEST_REFLECTION, STUDIED } from "../core/operations.js";
import { write } from "../core/queries.js";
import { scopeArguments } from "../core/scope.js";
import { isOperator } from "../core/session.js";
import { count, number } from "../core/format.js";
import { button, disclosure, section, when } from "../ui/controls.js";
import { pager } from "../ui/pager.js";
import { snippet } from "../ui/snippet.js";
import { empty, loaded } from "../ui/states.js";
import { attempt, toast } from "../ui/toast.js";
import { experienceList } from "./experience.js";
import { nextReflection, progress, REFLECTORS } from "./progress.js";

const STATES = { PENDING: "Waiting", RUNNING: "Running", COMPLETED: "Completed", FAILED: "Failed" };
const AREAS = ["REFLECTIONS", "NOTES", "EXPERIENCE"];

export function reflectionsSection(name) {
  const pages = pager("reflections", REFLECTIONS, 5, AREAS, (data) => data.agent.reflections);
  const opened = new Set();
  const pagers = new Map();

  function experience(key, label, operation, variables, connectionOf) {
    return disclosure(opened, key, label, () => {
      if (!pagers.has(key)) pagers.set(key, pager(key, operation, 10, ["EXPERIENCE", "REFLECTIONS"], connectionOf));
      return loaded(pagers.get(key).read(variables), (data) => {
        const page = connectionOf(data);
        if (!page?.nodes.length) return h("p.hint", "No thought, move, experiment or goal has been recorded.");
        return [experienceList(page.nodes), pagers.get(key).controls(page)];
      });
    });
  }

  function entry(reflection, agent) {
    const { id, status, lessons, closing, endedAt, dueAt } = reflection;
    const studied = reflection.experience.totalCount;
    const lesson = (note) =>
      h(
        "li.text",
        { key: note.id, dir: "auto" },
        note.text,
        note.status === "ARCHIVED" && h("span.muted", " (archived)"),
      );
    return h(
      "li",
      { key: id, class: status.toLowerCase() },
      h(
        "p.facts",
        h("b", STATES[status]),
        when(endedAt ?? dueAt),
        lessons.length > 0 && h("span", count(lessons.length, "lesson")),
      ),
      failure(reflection, agent.paused),
      lessons.length > 0 && h("ul.learned", lessons.map(lesson)),
      usage(reflection),
      studied > 0 &&
        experience(
          `studied ${id}`,
          `Studied ${count(studied, "experience")}`,
          STUDIED,
          { id },
          (data) => data.reflection?.experience,
        ),
      closing && disclosure(opened, `closing ${id}`, "Closing text", () => h("blockquote", { dir: "auto" }, closing)),
    );
  }

  const request = attempt(async () => {
    await write(REQUEST_REFLECTION, { agent: name });
    toast("A reflection is due now.");
  });

  return (agent) => {
    const { current } = agent.nextReflection;
    const queryState = pages.read({ agent: name });
    return section(
      {
        id: "reflections",
        title: "Reflections",
        summary: queryState.data && number(queryState.data.agent.reflections.totalCount),
        tools: isOperator() && button("Reflect now", request, { disabled: Boolean(current && !current.retryAt) }),
      },
      h(
        "div.card-body.stack",
        h("p", h("span.caption", "Next reflection"), h("strong.upcoming", nextReflection(agent))),
        progress(agent),
        h("p.hint", `Due when both are reached. ${REFLECTORS[agent.reflector]} carries it out.`),
        current?.status === "PENDING" && !current.retryAt && howToComplete(agent),
        experience(
          "recent",
          "Recent experience",
          RECENT_EXPERIENCE,
          { agent: name, ...scopeArguments() },
          (data) => data.agent.experience,
        ),
      ),
      loaded(queryState, ({ agent: { reflections } }) =>
        reflections.totalCount
          ? [
              h(
                "ol.timeline",
                reflections.nodes.map((reflection) => entry(reflection, agent)),
              ),
              pages.controls(reflections),
            ]
          : empty(h("strong", "No reflections yet"), "Each will show here, with what it studied and what it learned."),
      ),
    );
  };
}

function failure({ status, attempts, lastError, retryAt }, paused) {
  if (!lastError) return null;
  const failed = status === "FAILED";
  return h(
    "div.notice",
    { class: failed ? "bad" : "warn" },
    h("p.text", { dir: "auto" }, lastError),
    h(
      "p.hint",
      failed
        ? `Gave up after ${count(attempts, "attempt")}. Its experience goes to the next reflection.`
        : `${count(attempts, "attempt")} so far.`,
      retryAt && (paused ? " There is no next try while the agent is paused." : [" Next try ", when(retryAt), "."]),
    ),
  );
}

function usage({ status, model, promptTokens, completionTokens }) {
  const tokens = promptTokens !== null && `${number(promptTokens)} tokens in, ${number(completionTokens ?? 0)} out`;
  const completed = status === "COMPLETED";
  if (model) return h("p.hint", `${completed ? "Run" : "Tried"} by ${model}`, tokens && ` · ${tokens}`);
  return completed && h("p.hint", "Run by the agent", tokens && `, after the server's model failed · ${tokens}`);
}

/** For a reflection that is free to claim, where nothing may ever claim it. */
function howToComplete({ name, reflector, selfReflects, nextReflection: { nothingToStudy } }) {
  if (reflector === "SERVER")
    return nothingToStudy && h("p.notice", "The server's model waits until there is experience to study.");
  return h(
    "div.notice.stack",
    h(
      "p",
      selfReflects ? "This agent reflects for itself" : "The server has no model",
      ", so this waits until the agent calls ",
      h("code", "reflect"),
      " in Python or ",
      h("code", "start_reflection"),
      " over MCP. You can also complete it with a lesson of your own:",
    ),
    snippet("Command", `elysium reflect --agent ${name} --lesson "YOUR LESSON"`),
    !selfReflects &&
      h(
        "p",
        "With ",
        h("code", "ELYSIUM_LLM_URL"),
        " and ",
        h("code", "ELYSIUM_LLM_MODEL"),
        " set, the server does it.",
      ),
  );
}
