// Puts calls into words.

/** @import { Calls } from "scripts/calls.js" */
/** @import { Run } from "scripts/format.js" */
import { ANY_PEER, ANY_TAG, Kind, NO_PEER, Status } from "scripts/format.js";
import { bytes, count, duration } from "scripts/words.js";

/** @type {Record<number, string>} */
const DIRECTIONS = { [Kind.send]: "→", [Kind.recv]: "←", [Kind.post]: "←", [Kind.collective]: "root" };
/** @type {Record<number, string>} */
const ENDINGS = { [Status.cancelled]: "cancelled", [Status.failed]: "found nothing", [Status.freed]: "freed" };

/**
 * @param {Run} run
 * @param {number} row
 */
export function rowName(run, row) {
  const { rank, thread } = run.rows[row];
  return thread === 0 ? `rank ${rank}` : `rank ${rank}, thread ${thread}`;
}

/**
 * Returns words such as "→ 3", or nothing if the event has no peer.
 * @param {Calls} calls
 * @param {number} i
 */
function peerOf(calls, i) {
  const { peer, kind } = calls.columns;
  if (peer[i] === NO_PEER) return "";
  return `${DIRECTIONS[kind[i]] ?? "with"} ${peer[i] >= 0 ? peer[i] : peer[i] === ANY_PEER ? "any" : "null"}`;
}

/**
 * Returns words such as "Send → 3". A call with several events names no peer.
 * @param {Calls} calls
 * @param {number} i
 */
export function label(calls, i) {
  const name = calls.placeOf(i).function.replace(/^MPI_/, "");
  return calls.continues(i) || calls.continues(i + 1) ? name : `${name} ${peerOf(calls, i)}`.trim();
}

/**
 * Returns words such as "→ 3, tag 7, 1.2 kB", or nothing.
 * @param {Calls} calls
 * @param {number} i
 */
export function envelope(calls, i) {
  const { kind, tag, bytes: size, comm, status, repeat } = calls.columns;
  const hasTag = calls.run.hasTags && [Kind.send, Kind.recv, Kind.post].includes(kind[i]);
  const parts = [
    peerOf(calls, i),
    hasTag && (tag[i] === ANY_TAG ? "any tag" : `tag ${tag[i]}`),
    size[i] > 0 && bytes(size[i]),
    comm[i] > 0 && `on ${calls.run.comms[comm[i]]}`,
    ENDINGS[status[i]],
    repeat[i] > 1 && count(repeat[i], "time"),
  ];
  return parts.filter(Boolean).join(", ");
}

/**
 * Returns a few lines for a tool tip.
 * @param {Calls} calls
 * @param {number} i the first event of a call
 */
export function tip(calls, i) {
  const { wait } = calls.columns;
  const timed = calls.run.timed && !calls.isStuck(i);
  const lines = [
    `${calls.placeOf(i).function} on ${rowName(calls.run, calls.row[i])}`,
    calls.placeOf(i).site,
    !calls.continues(i + 1) && envelope(calls, i),
    timed && `${duration(calls.took(i))}${wait[i] > 0 ? `, of which ${duration(wait[i])} waiting` : ""}`,
    ...calls.notesOf(i).map((note) => note.text),
  ];
  return lines.filter(Boolean).join("\n");
}
