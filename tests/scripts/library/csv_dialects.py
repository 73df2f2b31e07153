"""Reading and writing CSV in random dialects."""

import binascii
import csv
import io
import random

random.seed(8)


def text(longest):
    return "".join(random.choices('a1é ,;"\\\r\n', [6, 6] + [1] * 8, k=random.randrange(longest)))


def outcome(action):
    try:
        return action()
    except (csv.Error, ValueError) as error:
        return str(error)


log = []
for _ in range(3000):
    dialect = {
        "delimiter": random.choice(",; "),
        "escapechar": random.choice([None, "\\"]),
        "quoting": random.randrange(6),
        "doublequote": random.randrange(2),
        "skipinitialspace": random.randrange(2),
        "strict": random.randrange(2),
    }
    row = [random.choice([text(5), text(5), None, 1.5]) for _ in range(random.randrange(4))]
    file = io.StringIO()
    log.append((outcome(lambda: csv.writer(file, **dialect).writerow(row)), file.getvalue()))
    for source in (file.getvalue(), text(14)):
        log.append(outcome(lambda: list(csv.reader(io.StringIO(source, newline=""), **dialect))))
print(binascii.crc32(ascii(log).encode()))
print(list(csv.DictReader(["name,note", 'Ada,"two', ' lines, ""quoted"""'])))
