import { addDays } from "../lib/calendar.js";
import { matchedFields } from "./types.js";

/** @typedef {import("../lib/view.js").View} View */

export const pageQuery = `query SmsPage(
  $logType: SmsLogType, $beginTime: Time!, $endTime: Time!, $filter: SmsFilter, $page: Int!, $rows: Int!, $oldestFirst: Boolean!
) {
  smsLogs(
    logType: $logType, beginTime: $beginTime, endTime: $endTime, filter: $filter, page: $page, rows: $rows, oldestFirst: $oldestFirst
  ) {
    total
    messages {
      id messageId phone content createTime batchNum loginName smswayId type smsType state sentStatus delivery reportTime extra
    }
  }
}`;

export const countsQuery = `query SmsCounts($logType: SmsLogType, $beginTime: Time!, $endTime: Time!, $filter: SmsFilter) {
  smsDailyCounts(logType: $logType, beginTime: $beginTime, endTime: $endTime, filter: $filter) { day delivery count }
}`;

/**
 * The whole days up to and including today, as the span's fields hold them.
 * @param {number} count
 * @param {string} today
 */
export function lastDays(count, today) {
  return { from: `${addDays(today, 1 - count)}T00:00`, to: `${today}T23:59` };
}

/**
 * Which messages a view asks for. Its times have no zone, so the server reads them in its own.
 * @param {View} view
 */
export function selectionOf(view) {
  return {
    logType: view.log || null,
    beginTime: `${view.from?.replace("T", " ")}:00`,
    endTime: `${view.to?.replace("T", " ")}:59`,
    filter: {
      ...Object.fromEntries(["phone", ...matchedFields].map((name) => [name, view[name]])),
      delivery: view.delivery ? view.delivery.split(",") : null,
      eitherStatus: Boolean(view.eitherStatus),
    },
  };
}

/** @param {View} view */
export function pagingOf(view) {
  return { page: Number(view.page) || 1, rows: Number(view.rows) || 20, oldestFirst: view.order === "oldest" };
}
