import io
import struct
from _zoneinfo import ZoneInfo
from datetime import UTC, datetime, timedelta


def zone(rule):
    """One hour ahead of UTC until 1990, and by the rule after that."""

    def block(time_format):
        counts = struct.pack(">6l", 0, 0, 0, 1, 2, 8)
        periods = struct.pack(">lbblbb", 3600, 0, 0, 0, 0, 4)
        return b"TZif2" + bytes(15) + counts + struct.pack(time_format, 631152000, 1) + periods + b"OLD\0NEW\0"

    return ZoneInfo.from_file(io.BytesIO(block(">lb") + block(">qb") + b"\n" + rule + b"\n"), key="Test")


for rule in b"GMT0BST,M3.5.0/1,M10.5.0", b"<-03>3<-02>,J300/-1,J60/26:30", b"NEW0":
    here = zone(rule)
    for fields in (1980, 7, 1), (2024, 3, 31, 1, 30), (2024, 10, 27, 1, 30), (9999, 12, 31):
        moments = [datetime(*fields, tzinfo=here, fold=fold) for fold in (0, 1)]
        print(*(f"{each:%F %R %z %Z} {each.dst()}" for each in moments), sep=" | ")
    instants = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=hours) for hours in range(0, 8784, 23)]
    assert all(each.astimezone(here).astimezone(UTC) == each for each in instants)

for rule in b"EST", b"EST5EDT", b"EST5EDT,M13.1.0,M1.1.0", b"EST5EDT,J0,J1":
    try:
        zone(rule)
    except ValueError:
        print("refused", rule)
