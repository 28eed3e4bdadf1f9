"""The pages that the workloads use."""

import functools
import re

FIELDS = ["First name", "Last name", "Email", "City", "Company"]
FORM = (
    "<title>Sign up</title><h1>Sign up</h1><p>Tell us about yourself, and read the <a href=#terms>terms</a>.</p><form>"
    + "".join(f"<p><label>{label} <input name=f{index}></label>" for index, label in enumerate(FIELDS))
    + """<p><button>Send</button> <button type=button onclick="window.count = (window.count ?? 0) + 1">Count</button></form>
    <p id=out role=status></p><script>document.forms[0].onsubmit = (event) => {
      event.preventDefault(); out.textContent = "Thanks " + [...new FormData(event.target).values()].join(" ") }</script>"""
)


def cards(count):
    """A list as applications have them: ten elements to a card."""
    card = "<div class=card><div class=head><span class=who>User {0}</span><small>2 h ago</small></div><p>Comment number {0} with <b>some</b> text.</p><div class=actions><button>Like</button><button>Reply</button><a href=/u/{0}>Profile</a></div></div>"
    return "".join(map(card.format, range(count))) + "<p>The very end"


def large(site):
    """Names, URLs, and a text near the end of each that a full snapshot must have."""
    row = "<tr>" + "<td>cell</td>" * 98 + "<td><a href=#>edit</a></td></tr>"
    nest = "<div><span>level</span>" * 400 + "</div>" * 400
    framed = functools.partial(
        site.raw, cards(10).replace("The very end", "The last frame"), {"Content-Type": "text/html"}
    )
    frames = "".join(
        f"<iframe src={framed(host=('127.0.0.1', 'localhost')[index % 4 == 0])}></iframe>" for index in range(20)
    )
    return {
        "json.html, 2.5k elements": (site.url("/docs/library/json.html"), "Please donate"),
        "stdtypes.html, 17k elements": (site.url("/docs/library/stdtypes.html"), "Please donate"),
        "contents.html, 49k elements": (site.url("/docs/contents.html"), "Please donate"),
        "application cards, 10k elements": (site.raw(cards(1000)), "The very end"),
        "wide table, 10k elements": (site.raw(f"<table>{row * 100}</table>The very end"), "The very end"),
        "400 levels deep, 4k elements": (site.raw(nest * 5 + "The very end"), "The very end"),
        "20 frames, 2k elements": (site.raw(frames), "The last frame"),
    }


def find_ref(pattern, tree, role, name):
    """`pattern` has places for the role and the name, and a group for the ref."""
    return re.search(pattern.format(role=role, name=re.escape(name)), tree)[1]
