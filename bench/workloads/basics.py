"""Single actions on a small form, and a whole task."""

import itertools

from ..pages import FIELDS, FORM

ANSWERS = ["Ada", "Lovelace", "ada@example.com", "London", "Engines"]


def task(tool, url):
    """Open and read a page, fill five fields, click, and see what changed, by the tool's shortest way."""
    tree = tool.open_and_read(url)
    fields = {tool.ref(tree, "textbox", label): answer for label, answer in zip(FIELDS, ANSWERS, strict=True)}
    return tool.submit(fields, tool.ref(tree, "button", "Send"))


def task_done(text):
    return "Thanks " + " ".join(ANSWERS) in text


def compare(run, tool):
    urls = itertools.cycle([run.site.raw(FORM) for _ in range(2)])
    run.time(
        "navigate",
        tool.name,
        lambda: tool.open(next(urls)),
        check=lambda _: "Sign up" in tool.evaluate("document.title"),
        warm=3,
    )
    tree = tool.snapshot()
    run.time("evaluate", tool.name, lambda: tool.evaluate("6 * 7"), check=lambda text: "42" in text, warm=3)
    button, field = tool.ref(tree, "button", "Count"), tool.ref(tree, "textbox", "City")
    clicks = run.time("click by ref", tool.name, lambda: tool.click(button))
    assert f"={clicks}=" in tool.evaluate("'=' + count + '='")
    texts = (f"text {number}" for number in itertools.count(1))
    fills = run.time("fill", tool.name, lambda: tool.fill(field, next(texts)))
    assert f"=text {fills}=" in tool.evaluate("'=' + document.forms[0].f3.value + '='")
    run.time("screenshot", tool.name, tool.screenshot, check=lambda size: size > 5000)
    run.time("whole task", tool.name, lambda: task(tool, next(urls)), check=task_done, seconds=1.2, least=2)
