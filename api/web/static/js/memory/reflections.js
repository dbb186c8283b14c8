// Progress toward the next reflection, and the timeline of earlier ones.

import { h } from "../core/dom.js";
import { RECENT_EXPERIENCE, REFLECTIONS, REQUEST_REFLECTION, STUDIED } from "../core/operations.js";
import { write } from "../core/queries.js";
import { namedScope, scopeArguments } from "../core/scope.js";
import { canWrite, isOperator } from "../core/session.js";
import { count, number } from "../core/format.js";
import { audience, scopeLabel } from "../scopes/label.js";
import { button, disclosure, section, when } from "../ui/controls.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";
import { attempt, toast } from "../ui/toast.js";
import { completeByHand } from "./by-hand.js";
import { experiencePages } from "./experience.js";
import { nextReflection, progress, REFLECTORS } from "./progress.js";

const STATES = { PENDING: "Waiting", RUNNING: "Running", COMPLETED: "Completed", FAILED: "Failed" };
const AREAS = ["REFLECTIONS", "NOTES", "EXPERIENCE", "SETTINGS"];

export function reflectionsSection(name) {
  const pages = pager("reflections", REFLECTIONS, 5, AREAS, (data) => data.agent.reflections);
  const opened = new Set();
  const experience = experiencePages(opened);

  function entry(reflection, agent) {
    const { id, scope, status, lessons, closing, endedAt, dueAt } = reflection;
    const studied = reflection.experience.totalCount;
    const lesson = (note) =>
      h(
        "li",
        { key: note.id },
        h("p.text", { dir: "auto" }, note.text),
        h("p.facts", audience(note), note.status === "ARCHIVED" && h("span", "Archived")),
      );
    return h(
      "li",
      { key: id, class: status.toLowerCase() },
      h(
        "p.facts",
        h("b", STATES[status]),
        when(endedAt ?? dueAt),
        lessons.length > 0 && h("span", count(lessons.length, "lesson")),
        scopeLabel({ scope }),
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
    await write(REQUEST_REFLECTION, { agent: name, scope: namedScope() });
    toast("A reflection is due now.");
  });

  return (summary) => {
    const variables = { agent: name, ...scopeArguments() };
    const queryState = pages.read(variables);
    // Its `nextReflection` is then the picked scope's.
    const agent = { ...summary, ...queryState.data?.agent };
    const { current } = agent.nextReflection;
    const reflects = !namedScope() || agent.scopesReflect;
    const isUnderWay = Boolean(current && !current.retryAt);
    return section(
      {
        id: "reflections",
        title: "Reflections",
        summary: agent.reflections && number(agent.reflections.totalCount),
        tools:
          isOperator() && reflects && agent.reflections && button("Reflect now", request, { disabled: isUnderWay }),
      },
      loaded(queryState, ({ agent: { reflections } }) => [
        h(
          "div.card-body.stack",
          reflects || current ? upcoming(agent) : h("p.muted", "This agent's scopes have no reflections of their own."),
          experience("recent", "Recent experience", RECENT_EXPERIENCE, variables, (data) => data.agent.experience),
        ),
        reflections.totalCount
          ? [
              h(
                "ol.timeline",
                reflections.nodes.map((reflection) => entry(reflection, agent)),
              ),
              pages.controls(reflections),
            ]
          : empty(h("strong", "No reflections yet"), "Each will show here, with what it studied and what it learned."),
      ]),
    );
  };
}

function upcoming(agent) {
  const { current } = agent.nextReflection;
  const caption = namedScope() ? "This scope's next reflection" : "Next reflection";
  const isFree = current?.status === "PENDING" && !current.retryAt;
  return [
    h("p", h("span.caption", caption), h("strong.upcoming", nextReflection(agent))),
    progress(agent),
    h("p.hint", `Due when both are reached. ${REFLECTORS[agent.reflector]} carries it out.`),
    isFree && whyItWaits(agent),
    isFree && canWrite() && button("Complete by hand…", () => completeByHand(agent, current.id)),
  ];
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

function usage({ status, model, byHand, promptTokens, completionTokens }) {
  const tokens = promptTokens !== null && `${number(promptTokens)} tokens in, ${number(completionTokens ?? 0)} out`;
  const completed = status === "COMPLETED";
  if (model) return h("p.hint", `${completed ? "Run" : "Tried"} by ${model}`, tokens && ` · ${tokens}`);
  const who = byHand ? "Completed by hand" : "Run by the agent";
  return completed && h("p.hint", who, tokens && `, after the server's model failed · ${tokens}`);
}

/** For a reflection that is free to claim, where nothing may ever claim it. */
function whyItWaits({ reflector, selfReflects, nextReflection: { nothingToStudy } }) {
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
      " over MCP.",
    ),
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
