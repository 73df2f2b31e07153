import pyexpat

DOCUMENT = """<?xml version="1.0" encoding="cp1252"?>
<!DOCTYPE menu [<!ELEMENT menu (dish|drink)*><!ENTITY chef "Zoë">]>
<menu xmlns:x="urn:x"><!--today--><dish x:price="€4">by &chef;<![CDATA[<raw>]]></dish></menu>"""


def events(piece_size):
    seen = []
    parser = pyexpat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = piece_size > 1000
    for name in "XmlDecl ElementDecl EntityDecl StartElement EndElement Comment".split():
        setattr(parser, name + "Handler", lambda *args, name=name: seen.append((name, *args)))
    text = []
    parser.CharacterDataHandler = text.append
    data = DOCUMENT.encode("cp1252")
    for start in range(0, len(data), piece_size):
        parser.Parse(data[start : start + piece_size])
    parser.Parse(b"", True)
    return seen, "".join(text)


whole = events(10000)
print(*whole[0], whole[1], sep="\n")
print(all(events(size) == whole for size in (1, 2, 7, 50)))

for broken in "<a>\n</b>", "<a>&nobody;</a>", "", "<a x='1' x='2'/>":
    try:
        pyexpat.ParserCreate().Parse(broken, True)
    except pyexpat.ExpatError as error:
        print(error, error.code, error.lineno, error.offset)

parser = pyexpat.ParserCreate()
parser.StartElementHandler = lambda name, attributes: 1 / 0
parser.EndElementHandler = print
try:
    parser.Parse("<a/>", True)
except ZeroDivisionError:
    print("the handler's error stops the parse")

laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
try:
    pyexpat.ParserCreate().Parse(f'<!DOCTYPE a [<!ENTITY e0 "{"ha" * 500}">{laughs}]><a>&e9;</a>')
except pyexpat.ExpatError as error:
    print(pyexpat.ErrorString(error.code))
