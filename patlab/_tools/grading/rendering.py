"""Notebook cells as HTML that runs no script, fetches nothing and hides none of their text."""

import contextlib
import re
from base64 import b64encode
from html import escape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt

from patlab._tools.marking import COLOURS
from patlab._tools.notebooks import Cell

MAX_MARKDOWN = 50_000  # characters, pictures aside; a longer cell is shown as plain text
PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"]
INLINE_PICTURE = re.compile(r"data:(image/[\w+]+);base64,([\w+/=]+)")  # as Colab pastes one
# As in Jupyter, formulas are taken out first, or Markdown would read their *, - and |.
FORMULA = re.compile(
    r"""
    (?P<ticks>`++).*?(?P=ticks) | \\\$
    | \$\$(?P<block>[^$]+(?:\$[^$]+)*?)\$\$
    | \$(?P<inline>(?:\\.|(?!\n\s*\n)[^$\\])+)\$
    | (?P<environment>\\begin(?P<name>\{\w+\*?\}).{0,5000}?\\end(?P=name))
    """,
    re.DOTALL | re.VERBOSE,
)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("reference")
TAGS = {
    "a", "b", "blockquote", "br", "center", "code", "del", "details", "div", "em", "h1", "h2", "h3",
    "h4", "h5", "h6", "hr", "i", "img", "li", "ol", "p", "pre", "s", "span", "strong", "sub",
    "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "u", "ul",
}  # fmt: skip
MATH_TAGS = {
    "math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mroot", "mrow", "mspace",
    "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder",
    "munderover",
}  # fmt: skip
MATH_ATTRIBUTES = {
    "accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness",
    "mathvariant", "maxsize", "minsize", "movablelimits", "notation", "stretchy", "width",
}  # fmt: skip
ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
ATTRIBUTES |= dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES)


def cell_html(cell: Cell) -> str:
    """A cell with its pasted pictures, or its code and the outputs that were saved with it."""
    try:
        if cell.cell_type == "markdown":
            return markdown_html(cell.source, cell.get("attachments"))
        return _plain(cell.source, "code") + "".join(map(_output, cell.get("outputs", [])))
    except (AttributeError, KeyError, TypeError):  # the file breaks the notebook format
        return _plain(cell.source) + _notice("This cell's pictures or outputs are damaged.")


def markdown_html(source: str, attachments: dict[str, Any] | None = None) -> str:
    """Markdown with LaTeX and pasted pictures."""
    pictures = {f"attachment:{name}": bundle for name, bundle in (attachments or {}).items()}
    formulas: dict[str, str] = {}

    def attach(found: re.Match[str]) -> str:
        name = f"attachment:pasted-{found.start()}"
        pictures[name] = {found[1]: found[2]}
        return name

    def take_out(found: re.Match[str]) -> str:
        if not (latex := found["inline"] or found["block"] or found["environment"]):
            return found[0]
        token = f"\ue000{found.start()}\ue001"
        formulas[token] = _mathml(latex, "inline" if found["inline"] else "block")
        return token

    def embed(tag: str, attribute: str, value: str) -> str | None:
        if attribute != "src":
            return value
        # Each is shown once, so that a page cannot be much larger than the notebook.
        return _data_address(pictures.pop(unquote(value), {})) or None

    source = INLINE_PICTURE.sub(attach, source.encode("utf-8", "replace").decode())
    if len(source) > MAX_MARKDOWN:
        return _plain(source) + "".join(map(_picture, pictures.values()))
    html = MARKDOWN.render(FORMULA.sub(take_out, source))
    # A tag that the sanitiser would drop stays as text, as in "x <y and z> w".
    html = re.sub(rf"(?i)<(?!/?({'|'.join(TAGS)})[\s/>])", "&lt;", html)
    html = nh3.clean(
        re.sub("\ue000[0-9]+\ue001", lambda found: formulas.pop(found[0], ""), html),
        tags=TAGS | MATH_TAGS,
        attributes=ATTRIBUTES,
        attribute_filter=embed,
        url_schemes={"attachment", "http", "https"},
    )
    absent = '<span class="failed">[a picture that is not in the notebook, or a repeat]</span>'
    html = re.sub(r'<img(?: (?:alt|width)="[^"]*")*>', absent, html)
    return html.replace("<details>", "<details open>")


def _output(output: dict[str, Any]) -> str:
    if output["output_type"] == "error":
        return _plain(f"{output['ename']}: {output['evalue']}")
    bundle = output.get("data", {})
    if picture := _picture(bundle):
        return picture
    if text := bundle.get("text/markdown") or bundle.get("text/latex"):
        return markdown_html(text)
    if text := output.get("text") or bundle.get("text/plain"):
        return _plain(text)
    return _notice("This output can be seen only in Jupyter.") if bundle else ""


def _picture(bundle: dict[str, str]) -> str:
    address = _data_address(bundle)
    return address and f'<p><img alt="A picture from the notebook" src="{escape(address)}"></p>'


def _data_address(bundle: dict[str, str]) -> str:
    """A picture as a data: address. In an <img>, even an SVG can run and fetch nothing."""
    for kind in PICTURES:
        if data := bundle.get(kind):
            if "<" in data:  # an SVG output is stored as text, and everything else in base 64
                data = b64encode(data.encode("utf-8", "replace")).decode()
            return f"data:{kind};base64,{''.join(data.split())}"
    return ""


def _plain(text: str, kind: str = "output") -> str:
    return f'<pre class="{kind}">{escape(COLOURS.sub("", text))}</pre>'


def _notice(text: str) -> str:
    return f'<p class="failed">{escape(text)}</p>'


def _mathml(latex: str, display: str) -> str:
    """A formula as MathML, which browsers draw by themselves, or as its source if it is faulty."""
    # The converter knows one environment for several lines, and takes "5% of" for a comment.
    text = re.sub(r"\{(aligned|align|gathered|gather|eqnarray|multline)\*?\}", "{align*}", latex)
    text = re.sub(r"(?<!\\)%", r"\\%", text).replace(r"\arg", r"\operatorname{arg}")
    if r"\\" in text and r"\begin" not in text:
        text = rf"\begin{{align*}}{text}\end{{align*}}"
    if not re.search(r"\\def\b|newcommand|newenvironment", text):  # a macro can grow without end
        with contextlib.suppress(Exception):  # its errors share no base class
            formula = tostring(convert_to_element(text, display=display), encoding="unicode")
            return formula.replace("&amp;#x", "&#x")  # its symbols are character references
    return f"<code>{escape(latex)}</code>"
