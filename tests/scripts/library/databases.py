"""sqlite3: values, rows, transactions, callbacks, blobs and threads."""

import sqlite3
import threading


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (sqlite3.Error, OverflowError, ValueError) as error:
        return f"{type(error).__name__}: {error} {getattr(error, 'sqlite_errorname', '')}"


def query(sql, parameters=()):
    return outcome(lambda: database.execute(sql, parameters).fetchall())


database = sqlite3.connect(":memory:", detect_types=sqlite3.PARSE_COLNAMES, check_same_thread=False)
database.executescript("create table item (name text unique, size); -- and a comment")
values = [None, -(2**63), 1.5, "é\0", b"", b"12345"]
print(database.executemany("insert into item values (?, ?)", zip("abcdef", values)).rowcount)
print(database.in_transaction, database.commit(), query("select size from item"))
print(query("insert into item values (:name, 1)", {"name": "a"}))
print(query("select ?", [2**63]), query("select ?", [object()]), query("select ?"), sep="\n")
print(query("select 1; select 2"), query("select nothing from"), query(" /* nothing */ "), sep="\n")

try:
    with database:
        database.execute("delete from item")
        raise KeyError
except KeyError:
    print(query("select count(*) from item"))

# The same text may run twice at once, and must notice a change of the table.
cursor = database.execute("select * from item")
print([len(query("select * from item")) for _ in cursor], outcome(cursor.fetchmany, -1))
database.execute("alter table item add column Colour")
cursor.row_factory = sqlite3.Row
row = cursor.execute("select * from item").fetchone()
print(row.keys(), row["NAME"], row[-1], row[:2], dict(row))
cursor.close()

sqlite3.register_adapter(complex, repr)
sqlite3.register_converter("complex", lambda text: complex(text.decode()))
print(query('select ? as "number [complex]"', [1 + 2j]))


class Joiner:
    text = ""

    def step(self, name):
        self.text += name

    def inverse(self, name):
        self.text = self.text[1:]

    def value(self):
        return self.text

    finalize = value


database.create_function("invert", 1, lambda number: 1 / number)
database.create_window_function("joined", 1, Joiner)
database.create_collation("backward", lambda left, right: (left < right) - (left > right))
print(query("select invert(4)"), query("select invert(0)"))
print(query("select joined(name) over (order by name collate backward rows 1 preceding) from item"))

with database.blobopen("item", "size", 6) as blob:
    blob[::2] = b"abc"
    print(blob.read(2), blob.tell(), blob[-1], blob[:], outcome(blob.write, b"too long"))
print(outcome(blob.read))


def add_items(prefix):
    for number in range(50):
        database.execute("insert into item values (?, invert(?), 0)", (f"{prefix}{number}", 2))


database.isolation_level = None
threads = [threading.Thread(target=add_items, args=[prefix]) for prefix in "xyz"]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

copy = sqlite3.connect(":memory:")
copy.deserialize(database.serialize())
print(copy.execute("select count(*), sum(size) from item where colour = 0").fetchone())
copy.close()

cursor = database.execute("select name from item")
database.close()
print(outcome(cursor.fetchone))

ordering = sqlite3.connect(":memory:")
for collation in lambda a, b: 1 / 0, lambda a, b: "no number":
    ordering.create_collation("own", collation)
    try:
        print(ordering.execute("select 'b' x union all select 'a' order by x collate own").fetchall())
    except ZeroDivisionError as error:
        print(error)
ordering.close()

finalized = sqlite3.connect(":memory:")
cursor = finalized.cursor()
finalized.create_function("finalize", 0, getattr(cursor, "__del__", lambda: None))
print(cursor.execute("select finalize()").fetchall())
finalized.close()
