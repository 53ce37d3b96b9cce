import { addDays } from "../lib/calendar.js";

/**
 * The tabs that GraphiQL first opens with.
 * @param {string} today
 */
export function examples(today) {
  const walker = { userId: "playground" };
  return [
    tab(`# Anyone may read the top 200.
# Press Ctrl-Enter to run this.
query Board {
  board {
    day
    userCount
    totalSteps
    top(first: 10) {
      rank
      userId
      name
      totalCount
    }
  }
}`),
    tab(`# A new board arrives every second.
subscription Live {
  topRanks {
    refreshedAt
    totalSteps
    top(first: 3) {
      rank
      name
      totalCount
    }
  }
}`),
    tab(
      `# Needs the API key or this user's token:
# add #key=KEY to this page's address.
mutation Upload($userId: ID!) {
  uploadSteps(userId: $userId, stepCount: 1200) {
    totalCount
    rank
    topPercent
    stepsToNextRank
  }
}`,
      walker,
    ),
    tab(
      `# Needs the API key or this user's token.
query Standing($userId: ID!) {
  standing(userId: $userId) {
    totalCount
    rank
  }
  rankAround(userId: $userId, pageSize: 5) {
    rank
    userId
    totalCount
  }
}`,
      walker,
    ),
    tab(
      `# Needs the API key or the SMS read key.
query Sms($begin: Time!, $end: Time!) {
  smsLogs(beginTime: $begin, endTime: $end, rows: 5) {
    total
    messages {
      createTime
      phone
      content
      delivery
    }
  }
}`,
      { begin: `${addDays(today, -30)} 00:00:00`, end: `${today} 23:59:59` },
    ),
  ];
}

/**
 * @param {string} query
 * @param {object} [variables]
 */
function tab(query, variables) {
  return { query: `${query}\n`, variables: variables && JSON.stringify(variables, null, 2) };
}
