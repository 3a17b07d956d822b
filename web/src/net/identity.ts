import { withStorage } from "../page/storage";

const NAME_KEY = "hingeline.name";
const MAX_SPARES = 8;
export const MAX_NAME_LENGTH = 32;

/** The pilot's name, which all tabs share, and the ticket with which this tab rejoins a multiplayer session. */
export class Identity {
  name = "";
  ticket = "";
  private readonly ticketKey = `hingeline.ticket.${location.pathname}`;
  private readonly sparesKey = `hingeline.tickets.${location.pathname}`;

  constructor() {
    // The ticket is stored only across a reload. Otherwise a duplicated tab would take over this tab's aircraft.
    const take = () => withStorage(() => sessionStorage.removeItem(this.ticketKey));
    withStorage(() => {
      this.name = cleanName(localStorage.getItem(NAME_KEY) ?? "");
      this.ticket = sessionStorage.getItem(this.ticketKey) ?? "";
    });
    take();
    addEventListener("pageshow", take);
    addEventListener("pagehide", () => withStorage(() => sessionStorage.setItem(this.ticketKey, this.ticket)));
  }

  /** The tickets of this browser's recent tabs, newest first. With one, a new tab takes back a closed tab's seat. */
  get spareTickets(): string[] {
    const tickets = withStorage(() => localStorage.getItem(this.sparesKey)?.match(/[\w-]{1,64}/g)) ?? [];
    return tickets.slice(0, MAX_SPARES);
  }

  storeTicket(ticket: string): void {
    this.ticket = ticket;
    const tickets = new Set([ticket, ...this.spareTickets]);
    if (ticket) withStorage(() => localStorage.setItem(this.sparesKey, [...tickets].join(" ")));
  }

  rename(name: string): void {
    this.name = cleanName(name);
    withStorage(() => localStorage.setItem(NAME_KEY, this.name));
  }
}

/** Half of a surrogate pair is not valid in a message. */
function cleanName(name: string): string {
  return [...name.replace(/\p{Surrogate}/gu, "").trim()].slice(0, MAX_NAME_LENGTH).join("");
}
