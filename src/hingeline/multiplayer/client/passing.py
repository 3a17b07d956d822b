"""The other pilots, as an owner passes them on to its own page."""

from msgspec import structs

from hingeline.multiplayer.client.news import ServerState
from hingeline.multiplayer.replication.packing import StateReport, pack_frame, pack_report
from hingeline.multiplayer.replication.seen import RemoteAircraft
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.server.protocol import Message, PilotAdded, PilotInfo, PilotRemoved, PilotStatus, PilotStatusList

OWN_ID = 0


class PeerRelay:
    """To the page its own pilot is always `OWN_ID`, whatever seat the server gives, so those two ids are swapped."""

    def __init__(self, news: ServerState) -> None:
        self._news, self._company = news, news.company
        self.listed: dict[int, PilotInfo] = {}
        """Those whose models have come, by the page's ids."""
        self._likenesses: dict[int, AircraftVisual] = {}
        self._sent: dict[int, StateReport] = {}
        self._roster: dict[int, PilotInfo] | None = None
        self._models: dict[str, bytes] | None = None
        self._attendance: tuple[PilotStatus, ...] = ()

    @property
    def own_name(self) -> str:
        own = self._company.roster.get(self._company.own_id)
        return own.name if own else ""

    def servers_id(self, page_id: int | None) -> int | None:
        return self._swapped(page_id) if page_id is not None and page_id in self.listed else None

    def model(self, url: str) -> bytes | None:
        return next((each.glb for each in self._likenesses.values() if each.info.model.url == url), None)

    def changes(self) -> tuple[list[Message], bytes]:
        """Since the last call: messages, and a frame of the new reports if there are any."""
        company = self._company = self._news.company
        messages = self._relist()
        if company.attendance is not self._attendance:
            self._attendance = company.attendance
            swapped = (structs.replace(each, pilot_id=self._swapped(each.pilot_id)) for each in self._attendance)
            messages.append(PilotStatusList(pilots=tuple(swapped)))
        reports = {self._swapped(pilot.pilot_id): (pilot, report) for pilot, report in company.in_sight()}
        records = []
        for key, (pilot, report) in reports.items():
            if key in self.listed and report is not self._sent.get(key) and self._is_listed_as(key, pilot):
                self._sent[key] = report
                records.append(pack_report(report._replace(pilot_id=key)))
        return messages, pack_frame(records) if records else b""

    def seen(self, time_s: float) -> dict[int, RemoteAircraft]:
        return {
            key: RemoteAircraft(self.listed[key].name, self._likenesses[key], report.flight_number, report, time_s)
            for key, report in self._sent.items()
        }

    def _is_listed_as(self, key: int, pilot: PilotInfo) -> bool:
        return self._roster is not None and self._roster.get(self._swapped(key)) is pilot

    def _relist(self) -> list[Message]:
        company = self._company
        roster, models = company.roster, company.models
        if roster is self._roster and models is self._models:
            return []
        self._roster, self._models, former = roster, models, self.listed
        self.listed = {
            self._swapped(key): structs.replace(pilot, pilot_id=self._swapped(key))
            for key, pilot in roster.items()
            if key != company.own_id and pilot.aircraft.model.url in models
        }
        same = {key for key in self.listed.keys() & former.keys() if self.listed[key].aircraft == former[key].aircraft}
        self._sent = {key: report for key, report in self._sent.items() if key in same}
        self._likenesses = {
            key: self._likenesses[key]
            if key in same
            else AircraftVisual(pilot.aircraft, models[pilot.aircraft.model.url])
            for key, pilot in self.listed.items()
        }
        gone = [PilotRemoved(pilot_id=key) for key in former.keys() - self.listed.keys()]
        return [*gone, *(PilotAdded(pilot=pilot) for key, pilot in self.listed.items() if pilot != former.get(key))]

    def _swapped(self, pilot_id: int) -> int:
        own_id = self._company.own_id
        return OWN_ID if pilot_id == own_id else own_id if pilot_id == OWN_ID else pilot_id
