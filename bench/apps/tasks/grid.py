"""2,000 orders in AG Grid, of which a screen shows 6 of 16 columns. Every order's id begins with ORD-."""

import re

from ..task import Task

MIDDLE = "city", "region", "channel", "product", "colour", "size", "warehouse", "carrier", "agent", "batch"
ORDERS = [
    {
        "id": f"ORD-{n:04}",
        "customer": f"Buyer-{n % 401:03}",
        "total": n * 7919 % 20011,
        "quantity": n % 9 + 1,
        "status": "Open",
    }
    | {name: f"{name} {n % 13}" for name in MIDDLE}
    | {"tracking": f"TRK{n * 104729 % 999983:06}"}
    for n in range(1, 2001)
]


class Grid(Task):
    application, path = "grid", "/grid"

    def prepare(self):
        self.store("orders", ORDERS)

    def has_changed(self, key, value, **changes):
        return self.load("orders") == [row | changes if row[key] == value else row for row in ORDERS]


class Sort2000Rows(Grid):
    """Which three orders have the highest Total, from the highest down?"""

    def is_done(self, answer):
        return answer == [row["id"] for row in sorted(ORDERS, key=lambda row: -row["total"])[:3]]

    def tabwarden(self, a):
        a.open(self.url, "ORD-")
        a.do("click", selector=a.ref("Total"))
        a.do("click", selector=a.ref("Total"))
        return re.findall(r"ORD-\d+", a.see("read_table", selector=a.ref("grid"), maxRows=3))

    def agent_browser(self, a):
        a.open(self.url, "ORD-")
        a.click('columnheader "Total')
        a.click('columnheader "Total')
        a.send()
        return re.findall(r"ORD-\d+", a.see("find", "role", "grid", "text"))[:3]

    def playwright(self, a):
        a.open(self.url, until=["ORD-"])
        a.click('columnheader "Total')
        a.click('columnheader "Total')
        return re.findall(r'gridcell "(ORD-\d+)', a.see("find", text="ORD-", maxResults=3))[:3]


class ReadAFarColumn(Grid):
    """What is the Tracking of ORD-1500?"""

    def is_done(self, answer):
        return answer == ORDERS[1499]["tracking"]

    def tabwarden(self, a):
        a.open(self.url, "ORD-")
        a.do("fill", selector=a.ref('textbox "Filter'), value="ORD-1500")
        a.see("read_table", selector=a.ref("grid"))
        return a.pick(r"(TRK\d+)")

    def agent_browser(self, a):
        a.open(self.url, "ORD-")
        a.fill({'textbox "Filter': "ORD-1500"})
        a.send()
        a.click_text("ORD-1500")
        a.press("Control+ArrowRight")
        a.wait("Tracking")
        a.see("find", "role", "grid", "text")
        return a.pick(r"(TRK\d+)")

    def playwright(self, a):
        a.open(self.url, until=["ORD-"])
        a.type('textbox "Filter', "ORD-1500")
        a.click_text("ORD-1500")
        a.press("Control+ArrowRight")
        a.look(within="role=grid")
        return a.pick(r"(TRK\d+)")


class EditTwoCells(Grid):
    """Set the Quantity of ORD-1234 to 40, and its Status to Held."""

    def is_done(self, answer):
        return self.has_changed("id", "ORD-1234", quantity=40, status="Held")

    def tabwarden(self, a):
        a.open(self.url, "ORD-")
        a.see("fill", selector=a.ref('textbox "Filter'), value="ORD-1234", observe=True)
        a.do("fill", selector=a.ref("2 ", after="Buyer-031"), value="40")
        a.do("select_option", selector=a.ref("Open", after="Buyer-031"), value="Held")

    def agent_browser(self, a):
        a.open(self.url, "ORD-")
        a.fill({'textbox "Filter': "ORD-1234"})
        a.send()
        a.look(within="[role=grid]")
        a.click('gridcell "2"', after='gridcell "Buyer-031')
        a.press("Enter")
        a.do("keyboard", "type", "40")
        a.press("Enter", "ArrowRight", "Enter")
        a.wait("Held")
        a.click_text("Held")

    def playwright(self, a):
        a.open(self.url, until=["ORD-"])
        a.type('textbox "Filter', "ORD-1234")
        a.look(["ORD-1234"], within="role=grid")
        a.type('gridcell "2"', "40", slowly=True, submit=True)
        a.press("ArrowRight", "Enter")
        a.click_text("Held")


class FilterAndActOnASelection(Grid):
    """Mark all the orders of the customer "Buyer-077" as shipped."""

    def is_done(self, answer):
        return self.has_changed("customer", "Buyer-077", status="Shipped")

    def tabwarden(self, a):
        a.open(self.url, "ORD-")
        a.form({'textbox "Filter': "Buyer-077", "checkbox": True}, 'button "Mark as shipped')

    def agent_browser(self, a):
        a.open(self.url, "ORD-")
        a.fill({'textbox "Filter': "Buyer-077"})
        a.click("checkbox")
        a.click('button "Mark as shipped')

    def playwright(self, a):
        a.open(self.url, until=["ORD-"])
        a.form({'textbox "Filter': "Buyer-077", "checkbox": True})
        a.click('button "Mark as shipped')
