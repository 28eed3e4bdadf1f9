"""Django's admin, judged by its database. Each task begins at the login page, with root's password."""

import contextlib
import sqlite3

from ..agents import AgentBrowser
from ..task import Task

PASSWORD = "bench-Pass-41"


def follow(a, words, after=""):
    """With a peer, click what leads to another page, and read that page without its header and sidebar."""
    a.click(words, after)
    if isinstance(a, AgentBrowser):
        # Its click does not wait for the page that it asks for.
        a.do("wait", "--load", "networkidle")
    a.look(["heading"], within="main")


class Django(Task):
    application = server = "django"

    def database(self, name="admin.db"):
        return contextlib.closing(sqlite3.connect(self.folder / name))

    def prepare(self):
        with self.database("first.db") as first, self.database() as database:
            first.backup(database)

    def rows(self, query, name="admin.db"):
        with self.database(name) as database:
            return database.execute(query).fetchall()

    def deleted(self):
        query = "select username from auth_user"
        return {name for (name,) in {*self.rows(query, "first.db")} - {*self.rows(query)}}

    def log_in_tabwarden(self, a):
        a.open(self.url)
        a.form({'textbox "Username': "root", 'textbox "Password': PASSWORD}, 'button "Log in', observe=True)
        a.send()

    def log_in_agent_browser(self, a):
        a.open(self.url)
        a.fill({'textbox "Username': "root", 'textbox "Password': PASSWORD})
        follow(a, 'button "Log in')

    def log_in_playwright(self, a):
        a.open(self.url)
        a.form({'textbox "Username': "root", 'textbox "Password': PASSWORD})
        follow(a, 'button "Log in')


class ChangeAUser(Django):
    """Give this user the first name Åse, the email address a@example.com and staff status."""

    path = "/admin/auth/user/5/change/"

    def is_done(self, answer):
        return self.rows("select first_name, email, is_staff from auth_user where id = 5") == [
            ("Åse", "a@example.com", 1)
        ]

    def tabwarden(self, a):
        self.log_in_tabwarden(a)
        a.form(
            {'textbox "First name': "Åse", 'textbox "Email': "a@example.com", 'checkbox "Staff': True}, 'button "Save"'
        )

    def agent_browser(self, a):
        self.log_in_agent_browser(a)
        a.fill({'textbox "First name': "Åse", 'textbox "Email': "a@example.com"})
        a.click('checkbox "Staff')
        a.click('button "Save"')

    def playwright(self, a):
        self.log_in_playwright(a)
        a.form({'textbox "First name': "Åse", 'textbox "Email': "a@example.com", 'checkbox "Staff': True})
        a.click('button "Save"')


class AddAGroupWithAPermission(Django):
    """Add the group Readers, with the permission "Authentication and Authorization | user | Can view user"."""

    path = "/admin/auth/group/add/"
    permission = "Authentication and Authorization | user | Can view user"

    def is_done(self, answer):
        joined = (
            "auth_group g, auth_group_permissions, auth_permission p where group_id = g.id and permission_id = p.id"
        )
        return self.rows(f"select g.name, codename from {joined}") == [("Readers", "view_user")]

    def tabwarden(self, a):
        self.log_in_tabwarden(a)
        a.form({'textbox "Name': "Readers", 'listbox "Available': [self.permission]}, 'button "Choose selected')
        a.do("click", selector=a.ref('button "Save"'))

    def agent_browser(self, a):
        self.log_in_agent_browser(a)
        a.fill({'textbox "Name': "Readers"})
        a.do("select", a.ref('listbox "Available'), self.permission)
        a.click('button "Choose selected')
        a.click('button "Save"')

    def playwright(self, a):
        self.log_in_playwright(a)
        a.form({'textbox "Name': "Readers", 'listbox "Available': self.permission})
        a.click('button "Choose selected')
        a.click('button "Save"')


class AddAUserOverTwoPages(Django):
    """Add the user grace with the password Tr1cky-horse, and then give her the last name Hopper."""

    path = "/admin/"
    secret = "Tr1cky-horse"

    def is_done(self, answer):
        return self.rows("select last_name, password like 'pbkdf2%' from auth_user where username = 'grace'") == [
            ("Hopper", 1)
        ]

    def tabwarden(self, a):
        self.log_in_tabwarden(a)
        a.see("click", selector=a.ref('link "Add', after="Users"), observe=True)
        passwords = {'textbox "Password:': self.secret, 'textbox "Password confirmation': self.secret}
        a.form({'textbox "Username': "grace", **passwords}, 'button "Save"', observe=True)
        a.send()
        a.form({'textbox "Last name': "Hopper"}, 'button "Save"')

    def agent_browser(self, a):
        self.log_in_agent_browser(a)
        follow(a, 'link "Add', after="Users")
        a.fill({'textbox "Username': "grace", 'textbox "Password:': self.secret, 'textbox "Password conf': self.secret})
        follow(a, 'button "Save"')
        a.fill({'textbox "Last name': "Hopper"})
        a.click('button "Save"')

    def playwright(self, a):
        self.log_in_playwright(a)
        follow(a, 'link "Add', after="Users")
        a.form({'textbox "Username': "grace", 'textbox "Password:': self.secret, 'textbox "Password conf': self.secret})
        follow(a, 'button "Save"')
        a.form({'textbox "Last name': "Hopper"})
        a.click('button "Save"')


class SearchAndReadAnAddress(Django):
    """What is the email address of user88?"""

    path = "/admin/auth/user/"

    def is_done(self, answer):
        return self.rows("select email from auth_user where username = 'user88'") == [(answer,)]

    def tabwarden(self, a):
        self.log_in_tabwarden(a)
        a.form({'textbox "Search': "user88"}, 'button "Search', observe=True)
        a.send()
        return a.pick(r"(\w+@example.com)")

    def agent_browser(self, a):
        self.log_in_agent_browser(a)
        a.fill({'textbox "Search': "user88"})
        follow(a, 'button "Search')
        return a.pick(r"(\w+@example.com)")

    def playwright(self, a):
        self.log_in_playwright(a)
        a.type('textbox "Search', "user88", submit=True)
        a.see("find", text="@")
        return a.pick(r"(\w+@example.com)")


class SearchAndDeleteAUser(Django):
    """Delete user77."""

    path = "/admin/auth/user/"

    def is_done(self, answer):
        return self.deleted() == {"user77"}

    def tabwarden(self, a):
        self.log_in_tabwarden(a)
        a.form({'textbox "Search': "user77"}, 'button "Search', observe=True)
        a.send()
        a.form({'checkbox "Select this': True, 'combobox "Action': "Delete selected users"}, 'button "Go', observe=True)
        a.send()
        a.do("click", selector=a.ref('button "Yes'))

    def agent_browser(self, a):
        self.log_in_agent_browser(a)
        a.fill({'textbox "Search': "user77"})
        follow(a, 'button "Search')
        a.click('checkbox "Select this')
        a.do("select", a.ref('combobox "Action'), "Delete selected users")
        follow(a, 'button "Go')
        a.click('button "Yes')

    def playwright(self, a):
        self.log_in_playwright(a)
        a.type('textbox "Search', "user77", submit=True)
        a.look(within="main")
        a.form({'checkbox "Select this': True, 'combobox "Action': "Delete selected users"})
        follow(a, 'button "Go')
        a.click('button "Yes')


class FilterAndDeleteInBulk(Django):
    """Delete all the users who are not active."""

    path = "/admin/auth/user/"

    def is_done(self, answer):
        return self.deleted() == {"user7", "user57", "user107"}

    def tabwarden(self, a):
        self.log_in_tabwarden(a)
        a.see("click", selector=a.ref('link "No', after="By active"), observe=True)
        a.form({'checkbox "Select all': True, 'combobox "Action': "Delete selected users"}, 'button "Go', observe=True)
        a.send()
        a.do("click", selector=a.ref('button "Yes'))

    def agent_browser(self, a):
        self.log_in_agent_browser(a)
        # The three filters' links look alike without their addresses.
        a.see("snapshot", "-i", "-u", "-s", "main nav")
        follow(a, 'link "No', after="is_active")
        a.click('checkbox "Select all')
        a.do("select", a.ref('combobox "Action'), "Delete selected users")
        follow(a, 'button "Go')
        a.click('button "Yes')

    def playwright(self, a):
        self.log_in_playwright(a)
        follow(a, 'link "No', after="By active")
        a.form({'checkbox "Select all': True, 'combobox "Action': "Delete selected users"})
        follow(a, 'button "Go')
        a.click('button "Yes')
