"""Dates, times and zones."""

SETUP = """
import pickle, time, zoneinfo
from datetime import UTC, date, datetime, time as clock, timedelta, timezone
zone = zoneinfo.ZoneInfo("Europe/Paris")
moment, day, today, noon = datetime(2024, 5, 6, 7, 8), timedelta(1), date(2024, 5, 6), clock(12, 30)
aware, universal, parts = moment.replace(tzinfo=zone), moment.replace(tzinfo=UTC), time.gmtime(1e9)
moments = [moment + index * 7919 % n * day for index in range(n)]
"""

SCALING = """
sorted(moments)
{item.date() for item in moments}
pickle.loads(pickle.dumps(moments))
"""

SINGLE = """
datetime(2024, 5, n, 7)
datetime(2024, 5, n, tzinfo=UTC)
date(2024, 5, n)
clock(n, 30)
timedelta(n)
timedelta(hours=n, minutes=30)
timedelta(seconds=1.5)
timezone(day / 24)
datetime.now()
datetime.now(UTC)
date.today()
datetime.fromtimestamp(1e9)
datetime.fromtimestamp(1e9, UTC)
datetime.fromisoformat("2024-05-06T07:08:09")
datetime.fromisoformat("2024-05-06T07:08:09.5+02:00")
date.fromisoformat("2024-05-06")
date.fromordinal(today.toordinal())
datetime.combine(today, noon)
datetime.strptime("06/05/2024", "%d/%m/%Y")
moment + day - moment
today + day
day * n
day / day
day // n
day.total_seconds()
moment < moment
aware == universal
aware - universal
hash(moment + day)
moment.year
moment.date()
moment.time()
moment.weekday()
moment.isocalendar()
moment.timetuple()
moment.replace(hour=0, minute=0)
moment.timestamp()
aware.timestamp()
aware.utcoffset()
aware.astimezone(UTC)
universal.astimezone(zone)
moment.isoformat()
aware.isoformat()
today.isoformat()
str(moment)
str(day)
repr(moment)
moment.ctime()
moment.strftime("%Y-%m-%d %H:%M")
moment.strftime("%a %d %b %Y")
f"{today:%d/%m}"
zoneinfo.ZoneInfo("Europe/Paris")
time.time()
time.time_ns()
time.monotonic()
time.perf_counter()
time.gmtime(1e9)
time.localtime(1e9)
time.mktime(parts)
time.strftime("%Y-%m-%d %H:%M:%S", parts)
time.asctime(parts)
"""
