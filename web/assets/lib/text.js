import { inReadersLanguage } from "./language.js";

export const text = inReadersLanguage(
  {
    pages: "Pages",
    board: "Board",
    sms: "SMS log",
    signIn: "Sign in",
    signOut: "Sign out",
    secret: "Key or user token",
    secretHint: "It stays in this tab and is sent only to this server.",
    cancel: "Cancel",
    unreachable: "The server could not be reached.",
  },
  {
    pages: "页面",
    board: "排行榜",
    sms: "短信日志",
    signIn: "登录",
    signOut: "退出",
    secret: "密钥或用户令牌",
    secretHint: "仅保存在当前标签页，且只发送给本服务器。",
    cancel: "取消",
    unreachable: "无法连接服务器。",
  },
);

/** @param {import("./api.js").ApiError} error */
export function describe(error) {
  return error.code === "UNREACHABLE" ? text.unreachable : error.message;
}
