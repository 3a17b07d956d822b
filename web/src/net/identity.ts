const NAME_KEY = "hingeline.name";
const TICKET_KEY = `hingeline.ticket.${location.pathname}`;
const SPARES_KEY = `hingeline.tickets.${location.pathname}`;
const MOST_SPARES = 8;
export const LONGEST_NAME = 32;

/** Who this page is to a shared sky. The name is the browser's, and the ticket is this tab's alone. */
export class Identity {
  name = "";
  ticket = "";

  constructor() {
    // The ticket is in storage only between two pages, or a duplicated tab would take this one's aircraft.
    const take = () => ifAllowed(() => sessionStorage.removeItem(TICKET_KEY));
    ifAllowed(() => {
      this.name = tidied(localStorage.getItem(NAME_KEY) ?? "");
      this.ticket = sessionStorage.getItem(TICKET_KEY) ?? "";
    });
    take();
    addEventListener("pageshow", take);
    addEventListener("pagehide", () => ifAllowed(() => sessionStorage.setItem(TICKET_KEY, this.ticket)));
  }

  /** Those that this browser was given lately, newest first. With one, a new tab takes back a closed tab's seat. */
  get spareTickets(): string[] {
    let tickets: string[] = [];
    ifAllowed(() => {
      tickets = localStorage.getItem(SPARES_KEY)?.match(/[\w-]{1,64}/g) ?? [];
    });
    return tickets.slice(0, MOST_SPARES);
  }

  keep(ticket: string): void {
    this.ticket = ticket;
    const tickets = new Set([ticket, ...this.spareTickets]);
    if (ticket) ifAllowed(() => localStorage.setItem(SPARES_KEY, [...tickets].join(" ")));
  }

  rename(name: string): void {
    this.name = tidied(name);
    ifAllowed(() => localStorage.setItem(NAME_KEY, this.name));
  }
}

/** Half of a surrogate pair is not valid in a message. */
function tidied(name: string): string {
  return [...name.replace(/\p{Surrogate}/gu, "").trim()].slice(0, LONGEST_NAME).join("");
}

function ifAllowed(useStorage: () => void): void {
  try {
    useStorage();
  } catch {
    // Storage is blocked, so these last as long as the page.
  }
}
