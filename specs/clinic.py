"""Hooks for clinic.dlg. The diary lives in memory here; a real line would ask its practice software."""

import datetime as dt
import threading

import dlgkit

ROOMS = {"doctor": "1", "nurse": "2", "physiotherapist": "3"}
STARTS = [dt.time(hour, minute) for hour in (9, 10, 11, 14, 15, 16) for minute in (0, 30)]
SATURDAY = 5

patients: dict[tuple[str, dt.date, dt.time], tuple[str, dt.date, str]] = {}
diary_lock = threading.Lock()


def free_appointments(service: str, day: dt.date, now: dt.datetime) -> list[dict[str, object]]:
    """dlgkit filters on the columns that are returned, so the time of day is left to it."""
    return [
        {"period": "morning" if starts.hour < 12 else "afternoon", "starts": starts, "room": ROOMS[service]}
        for starts in STARTS
        if day.weekday() < SATURDAY
        and (day, starts) > (now.date(), now.time())
        and (service, day, starts) not in patients
    ]


def reserve(
    service: str, day: dt.date, appointment: dict[str, dt.time], name: str, born: dt.date, mobile: str
) -> None:
    place = (service, day, appointment["starts"])
    with diary_lock:
        if place in patients:
            raise dlgkit.Refuse("Someone has just taken that time.", "appointment")
        patients[place] = (name, born, mobile)
