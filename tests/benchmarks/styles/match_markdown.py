"""Text parsing with match statements: a subset of Markdown, to a tree, to HTML and an index."""

CHAPTERS = 2200
WORDS = """the a parser reads every line and builds trees from text while <tags> & quotes need care
because readers expect links lists tables headings to work""".split()


def prose(seed, length):
    for position in range(length):
        word = WORDS[(seed * 7 + position * position + seed // 5) % len(WORDS)]
        match (seed + position * 3) % 17:
            case 0:
                yield f"*{word}*"
            case 1 | 2:
                yield f"**{word} `x{position}`**"
            case 3:
                yield f"[{word}](/page/{seed % 40})"
            case _:
                yield word


def chapter(number):
    def sentence(offset, length):
        return " ".join(prose(number + offset, length))

    lines = [f"{'#' * (1 + number % 3)} Part {number}: {sentence(0, 3)}", ""]
    lines += [sentence(row, 12) + "." for row in range(4)] + [""]
    lines += [f"- {sentence(row, 5)}" for row in range(number % 4)]
    lines += [f"{row}. {sentence(row, 4)}" for row in range(1, number % 5)]
    lines += [f"> {sentence(9, 8)}", "> - quoted item", "", "``` python", f"if a < {number}:", "    *b, = c", "```"]
    lines += [f"| {sentence(row, 2)} | {row * number} |" for row in range(3)]
    return "\n".join([*lines, "---", ""])


def inline(text, at=0, closer=None):
    """Returns the nodes up to the closer, and the position after it."""
    nodes, plain = [], ""
    while at < len(text) and not (closer and text.startswith(closer, at)):
        match text[at], text[at + 1 : at + 2]:
            case "*", "*":
                children, at = inline(text, at + 2, "**")
                node = ("strong", children)
            case "*", following if following.strip():
                children, at = inline(text, at + 1, "*")
                node = ("em", children)
            case "`", _ if (end := text.find("`", at + 1)) > 0:
                node, at = ("code", [text[at + 1 : end]]), end + 1
            case "[", _:
                children, at = inline(text, at + 1, "](")
                end = text.index(")", at)
                node, at = {"link": text[at:end], "label": children}, end + 1
            case character, _:
                plain += character
                at += 1
                continue
        nodes += [plain, node] if plain else [node]
        plain = ""
    return nodes + [plain] * bool(plain), at + len(closer or "")


def classify(line):
    match line.split():
        case []:
            return ("blank",)
        case ["---" | "***"]:
            return ("rule",)
        case ["```", *language]:
            return "fence", language[0] if language else "text"
        case ["#" | "##" | "###" as marks, *words]:
            return "heading", len(marks), " ".join(words)
        case ["-" | "+", *words]:
            return "item", "ul", " ".join(words)
        case [number, *words] if number.endswith(".") and number[:-1].isdigit():
            return "item", "ol", " ".join(words)
        case [">", *_]:
            return "quote", line[1:].lstrip()
        case ["|", *_, "|"]:
            return "row", [cell.strip() for cell in line.strip("|").split("|")]
    return "text", line.strip()


def parse(source):
    blocks, lines = [], iter(source.splitlines())
    for line in lines:
        match classify(line), blocks[-1] if blocks else None:
            case ("blank",), _:
                blocks.append(None)
            case ("rule",), _:
                blocks.append(("hr", []))
            case ("fence", language), _:
                blocks.append({"language": language, "lines": list(iter(lines.__next__, "```"))})
            case ("heading", level, text), _:
                blocks.append({"level": level, "title": inline(text)[0]})
            case ("item", kind, text), (open_kind, items) if kind == open_kind:
                items.append(("li", inline(text)[0]))
            case ("item", kind, text), _:
                blocks.append((kind, [("li", inline(text)[0])]))
            case ("quote", text), ("blockquote", children):
                children.extend(parse(text))
            case ("quote", text), _:
                blocks.append(("blockquote", parse(text)))
            case ("row", cells), last:
                if not (isinstance(last, tuple) and last[0] == "table"):
                    blocks.append(last := ("table", []))
                last[1].append(("tr", [("td", inline(cell)[0]) for cell in cells]))
            case ("text", text), ("p", children):
                children += [" ", *inline(text)[0]]
            case ("text", text), _:
                blocks.append(("p", inline(text)[0]))
    return [block for block in blocks if block]


def render(node):
    match node:
        case str(text):
            return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        case list(children):
            return "".join(render(child) for child in children)
        case (tag, []):
            return f"<{tag}/>"
        case (tag, children):
            return f"<{tag}>{render(children)}</{tag}>"
        case {"link": target, "label": label}:
            return f'<a href="{target}">{render(label)}</a>'
        case {"level": int(level), "title": title}:
            return f"\n<h{level}>{render(title)}</h{level}>"
        case {"language": language, "lines": lines}:
            return f'<pre class="{language}">{render("\n".join(lines))}</pre>'
    raise ValueError(f"unknown node {node!r}")


def count_links(node, counts):
    match node:
        case {"link": target}:
            counts[target] = counts.get(target, 0) + 1
        case list(children) | (_, children) | {"title": children}:
            for child in children:
                count_links(child, counts)
    return counts


document = parse("\n".join(chapter(number) for number in range(CHAPTERS)))
html = render(document)
print(len(document), "blocks,", len(html), "characters,", html.count("<li>"), "items")
print(html.rsplit("\n<h", 1)[1])
print(sorted(count_links(document, {}).items(), key=lambda entry: (-entry[1], entry[0]))[:4])
