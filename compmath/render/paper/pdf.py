"""Pages as a PDF in A4, with margins that also fit Letter."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import cast

from compmath.errors import InputError, needs_extra
from compmath.language import Lang, Text
from compmath.practice.sheets import Block, Page

with needs_extra("pdf"):
    from fpdf import FPDF
    from fpdf.fonts import TTFFont

    FONT = files("ziafont") / "fonts" / "DejaVuSans.ttf"

_NO_GLYPH = Text(
    "El PDF no puede escribir «{}». Pon a --out un nombre acabado en .html, e imprímelo desde "
    "el navegador.",
    "The PDF cannot write '{}'. Give --out a name that ends in .html, and print it from a browser.",
)
# Size in points, and space above in millimetres.
_LOOK = {"class": (13, 4), "problem": (11.5, 3), "text": (10, 1), "answer": (11.5, 0.5)}
_SMALL = (8.5, 1)
_RIGHT_TO_LEFT = range(0x590, 0x900)


class _Paper(FPDF):
    current: Page

    def __init__(self) -> None:
        super().__init__(format="A4")
        self.lines_of = cache(self._lines_of)  # breaking lines is slow, and texts come again

    def header(self) -> None:
        self.paragraph(self.current.title, 14)
        self.ln(4)
        self.set_font_size(10)
        self.cell(0, 5, self.current.code, align="R", new_x="LMARGIN")
        self.paragraph(self.current.name, 10, self.epw - 36)
        self.line(self.l_margin, self.y + 1, self.w - self.r_margin, self.y + 1)
        self.ln(3)

    def _lines_of(self, text: str, size: float, width: float) -> list[str]:
        glyphs = cast(TTFFont, self.current_font).cmap
        for char in set(text) - {"\n"}:
            if ord(char) in _RIGHT_TO_LEFT or ord(char) not in glyphs:
                raise InputError(_NO_GLYPH.format(char))
        self.set_font_size(size)
        lines = self.multi_cell(width, text=text, align="L", dry_run=True, output="LINES")
        return cast(list[str], lines)

    def paragraph(self, text: str, size: float, width: float = 0) -> None:
        self.set_font_size(size)
        for line in self.lines_of(text, size, width):
            self.cell(width, size / 2, line, new_x="LMARGIN", new_y="NEXT")

    def height(self, block: Block) -> float:
        size, above = _LOOK.get(block.kind, _SMALL)
        if block.kind == "box":
            return 8 * block.lines + 2
        return above + size / 2 * len(self.lines_of(block.text, size, 0))

    def draw(self, block: Block) -> None:
        size, above = _LOOK.get(block.kind, _SMALL)
        if block.kind == "box":
            left, bottom = self.w - self.r_margin - 58, self.y + 8 * block.lines
            self.set_font_size(size)
            self.rect(left, bottom - 11, 58, 11)
            self.text(left - 2 - self.get_string_width(block.text), bottom - 1, block.text)
            self.set_y(bottom + 2)
        else:
            self.ln(above)
            self.paragraph(block.text, size)


def document(pages: Sequence[Page], lang: Lang) -> bytes:
    paper = _Paper()
    paper.add_font("sans", fname=str(FONT))
    paper.set_font("sans")
    paper.set_title(pages[0].title)
    paper.set_lang(lang)
    paper.set_margins(18, 15)
    paper.set_auto_page_break(True, margin=24)
    for paper.current in pages:
        paper.add_page()
        for group in paper.current.groups:
            if paper.will_page_break(sum(map(paper.height, group))):
                paper.add_page()
            for block in group:
                paper.draw(block)
    return bytes(paper.output())
