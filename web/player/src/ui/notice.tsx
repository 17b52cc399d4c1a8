import type { Session } from "../game/session.js";

export function Notice({ session }: { session: Session }) {
  const { notice } = session;
  const { say } = session.wording;
  if (!notice) return null;
  return (
    <div class="notice" role="alert">
      <p>{say(notice.text)}</p>
      {notice.remedy && <button onClick={notice.remedy.run}>{say(notice.remedy.text)}</button>}
      <button onClick={() => session.tell(null)}>{say("Dismiss")}</button>
      {notice.detail && <pre tabIndex={0}>{notice.detail}</pre>}
    </div>
  );
}
