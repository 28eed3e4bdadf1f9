"""Scripted policies. They see only snapshots and use only input actions, always by ref."""

import datetime
import re

POLICIES = {}
REF = r"(@e\d+)"
INPUT = {"check", "click", "drag", "fill", "focus", "hover", "key_type", "select_option", "send_keys"}


class Player:
    def __init__(self, session):
        self._session = session
        self.look()
        self.goal = self.tree.splitlines()[0]
        self.quoted = re.findall(r'"([^"]*)"', self.goal)

    def look(self):
        self.tree = self._session.snapshot()["tree"]

    def __getattr__(self, action):
        assert action in INPUT

        def act(*args):
            getattr(self._session, action)(*args, observe=True, timeout_ms=5000)
            self.look()

        return act

    def asked(self, pattern):
        found = re.search(pattern, self.goal).groups()
        return found if len(found) > 1 else found[0]

    def all(self, pattern):
        return re.findall(pattern, self.tree.partition("\n")[2])

    def named(self, role, name):
        return self.all(rf'{role} "{re.escape(name)}" {REF}')

    def fields(self):
        return self.all(rf'(?:textbox|spinbutton)(?: "[^"]*"| ~\S+)? {REF}')

    def press(self, name="Submit"):
        self.click(self.named("(?:button|clickable)", name)[-1])

    def enter(self, *texts, button="Submit"):
        for field, text in zip(self.fields()[-len(texts) :], texts, strict=True):
            self.fill(field, text)
        self.press(button)

    def pick_date(self, field, text):
        date = datetime.datetime.strptime(text, "%m/%d/%Y")
        self.click(field)
        while (shown := datetime.datetime.strptime(self.all(r"\n([A-Z]\w+ 20\d\d)\n")[0], "%B %Y")) != date.replace(
            day=1
        ):
            self.press("Prev" if shown > date else "Next")
        self.click(self.named("link", str(date.day))[0])

    def suggest(self, field, text, accept):
        self.key_type(text, field)
        self.click(next(ref for name, ref in self.all(rf'(?:item|clickable) "([^"]+)" {REF}') if accept(name)))


def solves(*tasks):
    return lambda policy: POLICIES.update(dict.fromkeys(tasks, policy))


def simple(**policies):
    POLICIES.update({name.replace("_", "-"): policy for name, policy in policies.items()})


simple(
    click_button=lambda p: p.press(p.quoted[0]),
    click_link=lambda p: p.press(p.quoted[0]),
    click_button_sequence=lambda p: (p.press("ONE"), p.press("TWO")),
    click_dialog_2=lambda p: p.press({"x": "Close"}.get(p.quoted[0], p.quoted[0])),
    click_option=lambda p: (p.check(p.named("radio", p.asked(r"Select (\S+) and"))[0]), p.press()),
    click_collapsible=lambda p: (p.click(p.all(rf'tab "Section[^"]*" {REF}')[0]), p.press()),
    choose_list=lambda p: (p.select_option(p.all(rf"combobox \S+ {REF}")[0], p.asked("Select (.*) from")), p.press()),
    click_scroll_list=lambda p: (
        p.select_option(p.all(rf"listbox \S+ {REF}")[0], p.asked("Select (.*) from").split(", ")),
        p.press(),
    ),
    choose_date=lambda p: (p.pick_date(p.fields()[0], p.asked(r"(\d+/\d+/\d+)")), p.press()),
    enter_text=lambda p: p.enter(p.quoted[0]),
    enter_password=lambda p: p.enter(*p.quoted * 2),
    enter_date=lambda p: p.enter("{2}-{0}-{1}".format(*p.asked(r"(\d+)/(\d+)/(\d+)"))),
    enter_time=lambda p: p.enter(datetime.datetime.strptime(p.asked(r"Enter (.*) as"), "%I:%M %p").strftime("%H:%M")),
    login_user=lambda p: p.enter(*p.quoted, button="Login"),
    focus_text_2=lambda p: p.click(p.fields()[int(p.asked(r"(\d)")) - 1]),
    copy_paste=lambda p: (p.fill(p.all(rf"~answer-input {REF}")[0], p.all('value="(.*)"')[0]), p.press()),
    scroll_text=lambda p: p.enter(p.all('value="(.*)"')[0].split()[-1].strip(".")),
    read_table=lambda p: p.enter(p.all(rf"\| {p.asked('value of (.*) into')} \| (.*) \|")[0]),
    use_spinner=lambda p: p.enter(p.asked(r"Select (\S+) with")),
)


@solves("click-checkboxes", "click-checkboxes-large")
def checkboxes(p):
    for name in p.asked("Select (.*) and click").split(", "):
        for box in p.named("checkbox", name):
            p.check(box)
    p.press()


@solves("click-tab-2", "click-collapsible-2")
def behind_tabs(p):
    for tab in p.all(rf'tab "[^"]*" {REF}'):
        if not p.named("clickable", p.quoted[0]):
            p.click(tab)
    p.press(p.quoted[0])


@solves("click-menu")
def menu(p):
    *path, last = p.asked("Select (.*)").split(">")
    for name in path:
        p.hover(p.all(rf'menuitem "{name}[^"]*" {REF}')[-1])
    p.click(p.all(rf'menuitem "{last}[^"]*" {REF}')[-1])


@solves("navigate-tree")
def tree(p):
    opened = set()
    while not p.named("clickable", p.quoted[0]):
        opened.add(folder := next(ref for ref in p.all(rf"icon ~\S*expandable\S* {REF}") if ref not in opened))
        p.click(folder)
    p.press(p.quoted[0])


@solves("multi-orderings")
def orderings(p):
    for label, value in zip(
        ("Genre", "Director", "Year"), p.asked(r"for (.*) movies directed by (.*) from year (\d+)"), strict=True
    ):
        p.fill(p.all(rf"\| {label} \| \[textbox {REF}")[0], value)
    p.press()


@solves("search-engine")
def search(p):
    p.enter(p.quoted[0], button="Search")
    page, place = divmod(int(p.asked(r"click the (\d+)")) - 1, 3)
    if page:
        p.click(p.named("link", str(page + 1))[0])
    p.click(p.all(rf'link "[^"]+" {REF}\nhttp')[place])


@solves("guess-number")
def guess(p):
    for number in range(10):
        p.enter(str(number))
        if not p.all("higher|lower"):
            return


@solves("use-slider")
def slider(p):
    p.focus(p.all(rf"clickable ~\S*handle\S* {REF}")[0])
    steps = int(p.asked(r"Select (\S+) with")) - int(p.all(r"\n(-?\d+)\n")[0])
    if steps:
        p.send_keys(" ".join(["ArrowRight" if steps > 0 else "ArrowLeft"] * abs(steps)))
    p.press()


@solves("phone-book")
def phone_book(p):
    name, kind = p.asked(r"Find (\S+) in .* their (\w+)")
    while not p.all(f"## {name}\n"):
        p.click(p.named("link", ">")[0])
    p.click(p.all(rf'(?i){kind}:\n *clickable "[^"]*" {REF}')[0])


@solves("use-autocomplete")
def autocomplete(p):
    p.suggest(
        p.fields()[0],
        p.quoted[0],
        lambda name: name.startswith(p.quoted[0]) and name.endswith(p.quoted[-1] * (len(p.quoted) > 1)),
    )
    p.press()


@solves("book-flight")
def flight(p):
    kind, start, end, date = p.asked(r"the (\w+) one-way flight from: (.*) to: (.*) on (\S+)\.")
    for field, place in zip(p.fields(), (start, end), strict=False):
        p.suggest(field, place, lambda name, place=place: f"({place})" in name or name.startswith(place))
    p.pick_date(p.fields()[2], date)
    p.press("Search")
    offers = p.all(rf'(?s)(\d+)h (\d+)m.*?button "Book flight for \$(\d+)" {REF}')
    p.click(min(offers, key=lambda offer: int(offer[2]) if kind == "cheapest" else (int(offer[0]), int(offer[1])))[3])


@solves("email-inbox")
def email(p):
    sender = p.asked(r"email by (\w+)")
    thread, trash, star = p.all(rf"(?s)clickable \S+ {REF}\n *{sender}\n.*?~trash {REF}.*?~star {REF}")[0]
    if "icon" in p.goal:
        return p.click(trash if "trash" in p.goal else star)
    p.click(thread)
    p.click(p.all(rf"icon ~{'reply' if p.quoted else 'forward'} {REF}")[0])
    p.fill(p.fields()[0], p.quoted[0] if p.quoted else p.asked(r"to (\w+)\.$"))
    p.click(p.all(rf"icon ~send\S* {REF}")[0])


@solves("social-media")
def social(p):
    user, button = p.asked(r"user (\S+),"), p.quoted[0]
    in_row = button in ("Reply", "Retweet", "Like")
    p.click(p.all(rf"(?s){user}\n.*?icon ~{button.lower() if in_row else 'more'} {REF}")[0])
    if not in_row:
        p.click(p.all(rf'clickable "{button}[^"]*" {REF}')[0])


def items(p):
    return {name: ref for ref, name in p.all(rf"item \S+ {REF}\n.*\n *(\S+)")}


def move_item(p, name, index):
    names, refs = list(items(p)), items(p)
    if names.index(name) != index:
        p.drag(refs[name], refs[names[index]], "after" if index > names.index(name) else "before")


@solves("drag-items")
def drag_items(p):
    name, names = p.asked(r"Drag (\S+)"), list(items(p))
    places = {"top": 0, "bottom": len(names) - 1, "up by": names.index(name) - 1, "down by": names.index(name) + 1}
    found = [index for word, index in places.items() if f" {word}" in p.goal]
    move_item(p, name, found[0] if found else int(p.asked(r"(\d)")) - 1)


@solves("drag-sort-numbers")
def sort_numbers(p):
    for index, number in enumerate(sorted(items(p), key=int)):
        move_item(p, number, index)
    p.press()
