"""Imports much of the standard library, and puts it to work on its own sources."""

import argparse
import ast
import asyncio
import bisect
import collections
import configparser
import contextlib
import copy
import csv
import dataclasses
import datetime
import difflib
import dis
import email
import enum
import fractions
import functools
import heapq
import html.parser
import inspect
import io
import ipaddress
import itertools
import json
import logging
import operator
import pathlib
import pickle
import pprint
import pydoc
import random
import re
import shlex
import statistics
import string
import struct
import textwrap
import tokenize
import tomllib
import typing
import unittest
import urllib.parse


class Size(enum.Enum):
    SHORT = 0
    LONG = 1


@dataclasses.dataclass(order=True)
class Line:
    number: int
    text: str
    share: float
    size: Size
    words: list[str] = dataclasses.field(default_factory=list)


def read(module):
    text = pathlib.Path(module.__file__).read_text()
    return text, [
        Line(number, line, len(line) / 79, Size(len(line) > 40), re.findall(r"\w+", line))
        for number, line in enumerate(text.splitlines())
    ]


def as_code(module, text):
    tree = ast.parse(text)
    ast.unparse(tree)
    dis.dis(compile(tree, "module", "exec"), file=io.StringIO(), depth=1)
    tokenize.untokenize(tokenize.generate_tokens(io.StringIO(text).readline))
    html.parser.HTMLParser().feed(pydoc.HTMLDoc().document(module))
    for _, function in inspect.getmembers(module, inspect.isfunction):
        str(inspect.signature(function))
        typing.get_type_hints(function)


def as_text(text, lines):
    textwrap.fill(text, 60)
    changed = re.sub(r"\b(self|return)\b|(\d+)", lambda match: match[0].upper(), text)
    list(difflib.unified_diff(text.splitlines(), changed.splitlines()))
    log = logging.Logger("training")
    log.addHandler(logging.StreamHandler(io.StringIO()))
    for line in lines:
        log.info("%d: %s", line.number, line.text)
        re.match(r"(\s*)(?:def|class) ([A-Za-z_]+)(.*?):$", line.text)
        string.Template("$number: ${text}").substitute(vars(line))
        urllib.parse.urlparse("/find?" + urllib.parse.urlencode({"text": line.text}))
        shlex.split(shlex.join(line.words[:2]))
        ipaddress.ip_address(line.number * 65537).is_private
    email.message_from_string("Subject: source\n\n" + text).as_string()


def as_data(lines):
    records = [dataclasses.asdict(line) | {"size": line.size.name} for line in lines]
    for _ in range(4):
        json.loads(json.dumps(records))
        pickle.loads(pickle.dumps((records, lines)))
        table = io.StringIO()
        csv.writer(table).writerows(map(dict.values, records))
        list(csv.reader(io.StringIO(table.getvalue())))
    pprint.pformat(copy.deepcopy(records[:100]))
    settings = "[lines]\n" + "".join(f"line{line.number} = {line.share}\n" for line in lines)
    tomllib.loads(settings)
    configparser.ConfigParser().read_string(settings)


def as_numbers(lines):
    counts = collections.Counter(itertools.chain.from_iterable(line.words for line in lines))
    recent, places, heap = collections.deque(maxlen=9), collections.defaultdict(list), []
    measure = functools.lru_cache(64)(functools.partial(max, 2))
    start = datetime.datetime(2000, 1, 1)
    for line in random.Random(1).sample(lines, len(lines)):
        recent.append(measure(len(line.text)))
        heapq.heappush(heap, (line.share, line.number))
        bisect.insort(places[line.size], line.number)
        struct.unpack("<Id", struct.pack("<Id", line.number, line.share))
        (start + datetime.timedelta(hours=line.number)).isoformat()
    sum(fractions.Fraction(heapq.heappop(heap)[1], count) for _, count in counts.most_common(99))
    statistics.stdev(line.share for line in lines)
    ordered = sorted(counts.items(), key=operator.itemgetter(1))
    return [list(group) for _, group in itertools.groupby(ordered, operator.itemgetter(1))]


async def as_messages(lines):
    queue = asyncio.Queue(8)

    async def receive():
        return [await queue.get() for _ in lines]

    await asyncio.gather(receive(), *map(queue.put, lines))


def as_tests(lines):
    def test(self):
        for line in lines[:20]:
            with self.subTest(line=line), contextlib.suppress(IndexError):
                self.assertIn(line.words[1], line.text)

    case = type("Case", (unittest.TestCase,), {f"test_{number}": test for number in range(20)})
    unittest.TextTestRunner(io.StringIO()).run(unittest.TestLoader().loadTestsFromTestCase(case))
    parser = argparse.ArgumentParser()
    for line in lines[:40]:
        parser.add_argument(f"--line{line.number}", type=int, help=" ".join(line.words))
    parser.format_help()


for module in (textwrap, pprint, shlex, heapq, csv, string, contextlib, fractions):
    text, lines = read(module)
    as_code(module, text)
    as_text(text, lines)
    as_data(lines)
    as_numbers(lines)
    asyncio.run(as_messages(lines))
    as_tests(lines)
