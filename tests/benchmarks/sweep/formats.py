"""JSON, CSV, pickle, marshal and XML."""

SETUP = """
import copy, csv, io, json, marshal, pickle, pyexpat, xml.etree.ElementTree as ElementTree
class Thing:
    def __init__(self, size): self.size, self.name = size, str(size)
count = n // 4 + 1
ints, reals, strs = list(range(0, 999 * n, 999)), [index / 7 for index in range(n)], [f"key{index}" for index in range(n)]
records = [{"id": index, "name": strs[index], "score": index / 8, "tags": [True, None]} for index in range(count)]
rows, things = list(zip(ints, strs, reals))[:count], [Thing(index) for index in range(count)]
prose, foreign = 'some "quoted" words\\n' * n, "Zoë 田中 " * n
document, real_document, int_document, prose_document, foreign_document = map(json.dumps, (records, reals, ints, prose, foreign))
pickled, pickled_things, pickled_text = pickle.dumps(records), pickle.dumps(things), pickle.dumps(records, 0)
pickled_ints, pickled_strs, pickled_prose = pickle.dumps(ints), pickle.dumps(strs), pickle.dumps(prose)
marshalled, code = marshal.dumps(records), compile("def f(a): return a + 1\\n" * (n // 30 + 1), "", "exec")
marshalled_code = marshal.dumps(code)
lines = [f'{index},key{index},"a, b",2.5' for index in range(count)]
markup = "<all>" + "".join(f'<item id="{index}"><name>a &amp; b</name></item>' for index in range(count)) + "</all>"
root, writer = ElementTree.fromstring(markup), csv.writer(open("/dev/null", "w"))
def parse(text):
    parser = pyexpat.ParserCreate()
    parser.StartElementHandler = parser.EndElementHandler = parser.CharacterDataHandler = lambda *details: None
    parser.Parse(text, True)
"""

SCALING = """
json.loads(document)
json.loads(document, object_hook=len)
json.loads(real_document)
json.loads(int_document)
json.loads(prose_document)
json.loads(foreign_document)
json.dumps(records)
json.dumps(records, sort_keys=True)
json.dumps(records, indent=2)
json.dumps(things, default=vars)
json.dumps(reals)
json.dumps(ints)
json.dumps(prose)
json.dumps(foreign)
json.dumps(foreign, ensure_ascii=False)
json.dump(records, io.StringIO())
list(csv.reader(lines))
list(csv.DictReader(lines))
writer.writerows(rows)
pickle.dumps(records)
pickle.dumps(records, 0)
pickle.dumps(things)
pickle.dumps(ints)
pickle.dumps(reals)
pickle.dumps(strs)
pickle.dumps(prose)
pickle.dump(records, io.BytesIO())
pickle.loads(pickled)
pickle.loads(pickled_text)
pickle.loads(pickled_things)
pickle.loads(pickled_ints)
pickle.loads(pickled_strs)
pickle.loads(pickled_prose)
pickle.load(io.BytesIO(pickled))
marshal.dumps(records)
marshal.dumps(code)
marshal.loads(marshalled)
marshal.loads(marshalled_code)
parse(markup)
ElementTree.fromstring(markup)
ElementTree.tostring(root)
list(root.iter("name"))
list(root.itertext())
root.findall("item")
root.findall("item/name")
list(root)
copy.deepcopy(root)
"""

SINGLE = """
json.loads("1")
json.dumps(n)
pickle.dumps(n)
writer.writerow(strs)
ElementTree.SubElement(ElementTree.Element("a"), "b", id="1")
root[0].get("id")
root[0].set("id", "0")
root[0].findtext("name")
root[0].tag
root.append(root[0]); del root[-1]
"""
