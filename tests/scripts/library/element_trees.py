import _elementtree
import copy
import io
import pickle
import random
from xml.etree import ElementTree as ET

print(ET.Element is _elementtree.Element)
SOURCE = '<r xmlns:n="urn:n">a<n:b k="1">c&amp;<!--x-->d</n:b>e<f/><f>é</f></r>'
root = ET.fromstring(SOURCE)
print([(each.tag, each.attrib, each.text, each.tail) for each in root.iter()])
print(list(root.itertext()), root.findtext("f"), len(root.findall("f")), root.find("{*}b").get("k"))
print([(event, getattr(each, "tag", each)) for event, each in
       ET.iterparse(io.StringIO(SOURCE), ("start-ns", "end"))])
root[::2] = root[::-2]
del root[1]
print(ET.tostring(root, "unicode"))
for attempt in (lambda: root.append("text"), lambda: root[5], lambda: ET.fromstring("<a><b></a>")):
    try:
        attempt()
    except (TypeError, IndexError, ET.ParseError) as error:
        print(type(error).__name__, getattr(error, "position", ""))

chance = random.Random(5)


def some_text():
    return "".join(chance.choices("ab <&>\"'é😀", k=chance.randrange(1, 6)))


def grow(parent, depth):
    for _ in range(chance.randrange(depth + 1)):
        child = ET.SubElement(parent, chance.choice(["a", "{u}a", "é"]), key=some_text())
        child.text, child.tail = some_text(), some_text()
        grow(child, depth - 1)
    return parent


for _ in range(10):
    tree = grow(ET.Element("top"), 4)
    text = ET.tostring(tree, "utf-8")
    for twin in ET.fromstring(text), copy.deepcopy(tree), pickle.loads(pickle.dumps(tree)):
        assert ET.tostring(twin, "utf-8") == text

print(sum(1 for _ in ET.fromstring("<a>" * 3000 + "</a>" * 3000).iter()))
