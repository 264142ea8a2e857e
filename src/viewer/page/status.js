// Says what the board's job is doing, how old the picture is, and what is wrong.

import { button, formatCount, setText, show } from "./dom.js";
import { DAMAGED, Failure } from "./server.js";

/** @import { Follower, Job } from "./follower.js" */
/** @import { Pictures } from "./pictures.js" */

/** A picture of a running job that is older than this is worth an explanation. */
const OLD_SECONDS = 5;
/** A rate from commits that are older than this may no longer hold: the job may be suspended. */
const RATE_HOLDS_SECONDS = 10;

/**
 * What the pause button says of each status of a job.
 * @type {Record<Job["status"], string>}
 */
const LABELS = {
  running: "Following",
  finished: "Finished",
  stopped: "Stopped",
  ended_without_commit: "Stopped",
  unseen: "Unfinished",
  untouched: "No job",
  idle: "No job",
};

const roughly = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/**
 * Updates the pause button and the line about the job, and shows the most serious problem, or else
 * remarks on the picture.
 * @param {Follower} follower
 * @param {Pictures} pictures
 */
export function describeStatus(follower, pictures) {
  describeJob(follower);
  const problem = worstProblem(follower, pictures);
  show("problem", Boolean(problem));
  setText("problem-heading", problem?.heading ?? "");
  setText("problem-detail", problem?.message.replaceAll("`", "") ?? "");

  const { state, notice } = follower;
  const about = pictures.newest?.about;
  const remarks = [
    notice,
    state?.is_replaced &&
      "Another board has taken this file's name. The pause still shows the old one.",
    pictures.isLate && "Loading…",
    about?.can_improve ? "Counting…" : about?.remark,
    explainAge(follower, pictures),
  ];
  const remark = problem ? "" : remarks.filter(Boolean).join(" ");
  setText("remark", remark);
  show("remark", Boolean(remark));
}

/**
 * Updates the pause button and the line about the job.
 * @param {Follower} follower
 */
function describeJob(follower) {
  const { state, failure, isPaused } = follower;
  const job = state?.job;
  const status = job && !failure ? job.status : undefined;
  const pause = button("pause");
  setText("pause", isPaused ? "Paused" : status ? LABELS[status] : "Waiting");
  pause.ariaPressed = `${isPaused}`;
  pause.disabled = !follower.canTogglePause;
  pause.dataset.job = status ?? "";

  show("job", state?.can_change ?? false);
  if (!job) return setText("job", "The board's file cannot be read.");
  const seconds = follower.secondsSince(job.committed_at);
  const age = formatDuration(seconds);
  const ago = `${job.is_time_exact ? "" : "at least "}${age} ago.`;
  const line = failure
    ? `No news of the job. The last commit seen was ${ago}`
    : `${jobInWords(job, seconds)} Last commit ${ago}`;
  setText("job", line);
}

/**
 * Returns a sentence on what a job is doing.
 * @param {Job} job
 * @param {number} secondsSinceCommit
 */
function jobInWords({ status, generation, target, rate }, secondsSinceCommit) {
  const goal = target ? ` of ${formatCount(target)}` : "";
  const place = `generation ${formatCount(generation)}${goal}`;
  switch (status) {
    case "running":
      if (!rate) return "A job is running.";
      return secondsSinceCommit < RATE_HOLDS_SECONDS
        ? `Running at ${roughly.format(rate)} generations a second, at ${place}.`
        : `A job has the board open. It made ${roughly.format(rate)} generations a second, up to ${place}.`;
    case "finished":
      return `The job finished at ${place}.`;
    case "stopped":
      return `The job was stopped or killed at ${place}.`;
    case "ended_without_commit":
      return "The job ended before its first commit.";
    case "unseen":
      return `A job is at ${place}. Whether it still runs cannot be seen from here.`;
    case "untouched":
      return "No job has stepped this board.";
    case "idle":
      return "No job is running.";
  }
}

/**
 * Returns how old the picture of a running job is and why, if it is old enough to be worth saying.
 * @param {Follower} follower
 * @param {Pictures} pictures
 */
function explainAge(follower, pictures) {
  const job = follower.state?.job;
  const picture = pictures.newest;
  const committedAt = picture?.subject.job?.committed_at;
  if (!job || !picture || !committedAt || follower.isPaused) return undefined;
  const seconds = follower.secondsSince(committedAt);
  const generation = formatCount(picture.about.generation);
  const age = `This picture is of generation ${generation}, and is ${formatDuration(seconds)} old.`;
  const isBehind = picture.about.generation !== job.generation;
  if (isBehind && pictures.isPostponed)
    return `${age} Drawing it more often would slow the job. Zoom in for newer ones.`;
  if (isBehind || job.status !== "running" || seconds < OLD_SECONDS) return undefined;
  return job.pass_end
    ? `${age} The job must take the whole board to generation ${formatCount(job.pass_end)} before it can commit.`
    : `${age} The job has not committed since. It may be putting off a commit that would slow it.`;
}

/**
 * Returns the most serious thing that is wrong, if anything is.
 * @param {Follower} follower
 * @param {Pictures} pictures
 * @returns {{ heading: string, message: string } | undefined}
 */
function worstProblem({ state, failure }, pictures) {
  if (failure) return failure;
  if (pictures.failure) return pictures.failure;
  const damage = pictures.newest?.about.damage;
  if (damage) return new Failure(DAMAGED, damage);
  if (!state?.warnings.length) return undefined;
  const heading = "The board is damaged, but its cells can be read";
  return { heading, message: state.warnings.join(". ") };
}

/**
 * Writes a time in the largest unit of which it has at least two, such as `90 s` or `3 days`.
 * @param {number} seconds
 */
function formatDuration(seconds) {
  const units = Object.entries({ days: 86_400, hours: 3600, min: 60 });
  const [name, length] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return `${formatCount(Math.floor(seconds / length))} ${name}`;
}
