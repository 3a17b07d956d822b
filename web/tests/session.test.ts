import { deepEqual, equal, ok } from "node:assert/strict";
import { describe, it } from "node:test";
import { Identity } from "../src/net/identity";
import { PROTOCOL_VERSION } from "../src/protocol.generated";
import { memoryStorage, openTab, TestPage } from "./page";
import { makeAircraft } from "./samples";

describe("a session", () => {
  const other = { pilot_id: 7, name: "Red 2", aircraft: makeAircraft() };

  it("joins over any connection, and follows its own aircraft", () => {
    const { session, sent } = new TestPage();
    deepEqual(sent[0], { type: "join", version: PROTOCOL_VERSION, name: "", ticket: "", spare_tickets: [] });
    ok(session.own);
    equal(session.followed, session.own);
    equal(session.poseOf(session.own, performance.now())?.flightNumber, 1);
  });

  it("keeps a pilot's object until the aircraft changes", () => {
    const { session, listener } = new TestPage();
    listener.received({ type: "arrival", pilot: other });
    const before = session.pilots.get(7);
    listener.received({ type: "arrival", pilot: { ...other, name: "Red 3", aircraft: makeAircraft() } });
    equal(session.pilots.get(7), before);
    equal(before?.name, "Red 3");
    listener.received({ type: "arrival", pilot: { ...other, aircraft: makeAircraft({ mass_kg: 5 }) } });
    ok(session.pilots.get(7) !== before);
  });

  it("returns to its own aircraft when the followed pilot leaves", () => {
    const { session, listener } = new TestPage();
    listener.received({ type: "arrival", pilot: other });
    session.follow(session.pilots.get(7));
    equal(session.followed?.name, "Red 2");
    listener.received({ type: "departure", pilot_id: 7 });
    equal(session.followed?.pilot_id, 0);
  });
});

describe("a pilot's identity", () => {
  it("gives a new tab the name, and the tickets of the last eight as spares", () => {
    const local = memoryStorage();
    openTab(local);
    const first = new Identity();
    first.rename(" Bob\ud800 ");
    for (const ticket of "abcdefghij") first.storeTicket(ticket);
    openTab(local);
    const { name, ticket, spareTickets } = new Identity();
    deepEqual([name, ticket, spareTickets.join("")], ["Bob", "", "jihgfedc"]);
  });

  it("keeps its ticket over a reload, but does not give it to a duplicated tab", () => {
    const session = memoryStorage();
    const tab = openTab(memoryStorage(), session);
    new Identity().storeTicket("abc");
    tab.dispatch("pagehide");
    openTab(memoryStorage(), session);
    equal(new Identity().ticket, "abc");
    openTab(memoryStorage(), memoryStorage({ ...session.items }));
    equal(new Identity().ticket, "");
  });
});
