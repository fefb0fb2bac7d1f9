"""Vega's drawings joined into one small SVG, with the same bytes on every machine."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from compmath.render.scripts import EXPONENTS, LOWERED
from compmath.render.vega.words import FONT, SUBSCRIPT, SYMBOL_FONT, borrows_a_font

_OWN = ("d", "x", "y", "transform", "href")  # what an element does not share with its neighbours
_UNSEEN = re.compile("class|role|aria-.*|pointer-events|stroke-miterlimit|font-family|xmlns.*")
_DEFAULTS = {
    "opacity": "1",
    "fill-opacity": "1",
    "stroke-width": "1",
    "stroke-dasharray": "",
    "text-anchor": "start",
    "font-weight": "normal",
    "transform": "translate(0,0)",
}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?e[-+]?\d+|-?\d+\.\d+")
_BELOW, _ABOVE = ("".join(chars.values()) for chars in (LOWERED, EXPONENTS))
_LEVEL = {ord(small): plain for plain, small in [*LOWERED.items(), *EXPONENTS.items()]}
_SCRIPT = re.compile(f"([{_BELOW}]+|[{_ABOVE}]+|\0[^\0]*\0)")
_MOVE = re.compile(r"translate\(([^,()]+),([^,()]+)\)")


def page(drawings: Sequence[str], title: str) -> str:
    """The drawings on white, two across."""
    panels = [fromstring(re.sub(' xmlns="[^"]*"', "", svg, count=1)) for svg in drawings]
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img"})
    SubElement(root, "title").text = title
    SubElement(root, "rect", width="100%", height="100%", fill="#fff")
    column, top = max(int(panel.attrib["width"]) for panel in panels), 0
    for first in range(0, len(panels), 2):
        for place, panel in enumerate(row := panels[first : first + 2]):
            _name_clips(panel)
            moved = SubElement(root, "g", transform=f"translate({place * column},{top})")
            moved.extend(_tidied([child for child in panel if child.tag != "rect"]))
        top += max(int(panel.attrib["height"]) for panel in row)
    width = column * min(2, len(panels))
    root.attrib |= {"width": str(width), "height": str(top), "viewBox": f"0 0 {width} {top}"}
    root.set("font-family", FONT)
    body = tostring(root, "unicode").replace(" />", "/>")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _name_clips(panel: Element) -> None:
    """Vega numbers them as it goes. Named by their shape, they can share a page."""
    names = {}
    for clip in panel.iter("clipPath"):
        name = "c" + sha256(b"".join(map(tostring, clip))).hexdigest()[:6]
        names[f"url(#{clip.get('id')})"] = f"url(#{name})"
        clip.set("id", name)
    for element in panel.iterfind(".//*[@clip-path]"):
        element.set("clip-path", names[element.attrib["clip-path"]])


def _tidied(elements: Sequence[Element]) -> Iterator[Element]:
    """Neighbours that look alike state their look once, and their paths become one."""
    kept = [plain for element in elements for plain in _plain(element)]
    for (tag, look), alike in groupby(kept, _look):
        run = list(alike)
        if len(run) == 1 or tag not in ("path", "text"):
            yield from run
        elif tag == "path" and not any("transform" in path.attrib for path in run):
            yield Element("path", look, d="".join(path.attrib["d"] for path in run))
        else:
            group = Element("g", look)
            for element in run:
                element.attrib = {k: v for k, v in element.attrib.items() if k in _OWN}
            group.extend(run)
            yield group


def _look(element: Element) -> tuple[str, dict[str, str]]:
    return element.tag, {k: v for k, v in element.attrib.items() if k not in _OWN}


def _plain(element: Element) -> list[Element]:
    """The element without what changes nothing: perhaps only its children, or nothing."""
    said = {k: v for k, v in element.attrib.items() if not _UNSEEN.fullmatch(k)}
    if "mark-rect" in element.get("class", ""):
        said["shape-rendering"] = "crispEdges"  # or seams show between cells
    move = _MOVE.fullmatch(said.get("transform", ""))
    if move and element.tag in ("line", "text"):
        del said["transform"]
        said |= {"x": move[1], "y": move[2]}
    if element.tag == "line":
        element.tag = "path"
        said["d"] = "M{},{}l{},{}".format(*(said.pop(key, "0") for key in ("x", "y", "x2", "y2")))
    for key in said.keys() & {*_OWN, "x2", "y2"} - {"href"}:
        said[key] = _NUMBER.sub(lambda number: f"{round(float(number[0]), 1) + 0:g}", said[key])
    element.attrib = said = {k: v for k, v in said.items() if _DEFAULTS.get(k) != v}
    if element.tag == "path":
        return [element] if said.get("d") and said.keys() & {"fill", "stroke"} else []
    if element.tag == "text":
        return [_typeset(element)] if element.text else [element] * bool(len(element))
    if element.tag == "g":
        element[:] = list(_tidied(list(element)))
        return [element] if said and len(element) else list(element)
    return [element]


def _typeset(text: Element) -> Element:
    """Subscripts and exponents as ordinary letters moved, since few fonts have them all."""
    words = SUBSCRIPT.sub(lambda found: f"{found[1]}\0{found[2] or found[3]}\0", text.text or "")
    if borrows_a_font(words):
        text.set("font-family", SYMBOL_FONT)
    text.text, *pieces = _SCRIPT.split(words)
    level = 0
    for script, after in zip(pieces[::2], pieces[1::2], strict=True):
        shift = -4 if script[0] in _ABOVE else 3
        small = SubElement(text, "tspan", {"dy": str(shift - level), "font-size": "78%"})
        small.text, level = script.strip("\0").translate(_LEVEL), shift
        if after:
            SubElement(text, "tspan", dy=str(-shift)).text, level = after, 0
    return text
