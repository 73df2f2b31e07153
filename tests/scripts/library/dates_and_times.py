"""The native datetime module: calendar arithmetic, text, local time and pickles."""

import binascii
import os
import pickle
import random
import time as system_time
from datetime import date, datetime, time, timedelta, timezone

os.environ["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
system_time.tzset()
random.seed(3)


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except (ValueError, OverflowError) as error:
        return type(error).__name__


log = []
for _ in range(1500):
    zone = random.choice(
        [None, timezone.utc, timezone(timedelta(minutes=random.randrange(-999, 999)))]
    )
    span = timedelta(days=random.uniform(-9e4, 9e4), microseconds=random.randrange(9) / 2)
    day = date.fromordinal(random.randrange(400_000, 3652058))
    moment = datetime.combine(day, time(random.randrange(24), 7, 8, random.choice([0, 90])), zone)
    assert (
        datetime.fromisoformat(moment.isoformat()) == moment == pickle.loads(pickle.dumps(moment))
    )
    assert date.fromisocalendar(*day.isocalendar()) == day
    layout = "%d/%m/%Y %H:%M:%S.%f"
    assert datetime.strptime(moment.strftime(layout), layout) == moment.replace(tzinfo=None)
    log += moment, moment.ctime(), f"{moment:%a %j %G %z %Z %%}", outcome(moment.__add__, span)
    log += str(span), span * 0.3, span / 7, span // timedelta(hours=5), span.total_seconds()
print(binascii.crc32(repr(log).encode()))

for hour in (datetime(2024, 3, 31, 2, 30), datetime(2024, 10, 27, 2, 30)):
    for fold in (0, 1):
        stamp = hour.replace(fold=fold).timestamp()
        print(stamp, repr(datetime.fromtimestamp(stamp)), hour.replace(fold=fold).astimezone())
for source in (
    "2024-W01-1T04",
    "20240229T0102Z",
    "2023-02-29",
    "2024-01-01 1",
    "2024-01-01T01:02:03,5+0530",
):
    print(outcome(datetime.fromisoformat, source))
