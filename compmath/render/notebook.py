"""A run as HTML: the terminal's text, with the figures as a picture."""

from base64 import b64encode
from dataclasses import replace
from html import escape
from io import StringIO

from rich.console import Console, RenderableType

from compmath.course.running import Result
from compmath.language import Lang, speaking
from compmath.render.pictures import picture
from compmath.render.screen import result_screen

_PRE = '<pre style="line-height:1.25;overflow-x:auto">{code}</pre>'


def screen_html(screen: RenderableType) -> str:
    console = Console(file=StringIO(), record=True, width=88, force_jupyter=False, markup=False)
    console.print(screen)
    return console.export_html(inline_styles=True, code_format=_PRE)


def result_html(result: Result, lang: Lang) -> str:
    html = screen_html(result_screen(replace(result, figures={}), lang))
    if not (figures := [*result.figures.values()]):
        return html
    with speaking(lang):
        data = b64encode(picture(figures, "png")).decode()
    alt = escape("; ".join(figure.title for figure in figures))
    return f'{html}<img alt="{alt}" style="max-width:100%" src="data:image/png;base64,{data}">'
