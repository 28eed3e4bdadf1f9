"""The tasks. Each does its steps, and returns a check of the application's own data."""

import contextlib
import json
import sqlite3

TASKS = {}
LINES = "".join(f"KEY_{number} = ({number})\n" if number % 40 else "\n" for number in range(1, 601))


def task(app):
    return lambda function: TASKS.setdefault(app, []).append(function) or function


def open_file(agent, app, name, text):
    (app.folder / name).write_text(text)
    agent.open(f"{app.url}/lab/workspaces/{name.partition('.')[0]}/tree/{name}?token=bench", "role=textbox >>nth=0")
    return app.folder / name


@task("jupyter")
def change_one_line_of_600(agent, app):
    file = open_file(agent, app, "settings.py", LINES)
    change = {"selector": agent.ref("textbox"), "old": "KEY_481 = (481)", "new": "KEY_481 = (0)"}
    agent.batch(("edit", change), ("send_keys", {"keys": "Control+S"}))
    return lambda: file.read_text() == LINES.replace(change["old"], change["new"])


@task("jupyter")
def read_600_lines_and_write_them_back_changed(agent, app):
    file = open_file(agent, app, "whole.py", LINES)
    text = agent("get", selector=agent.ref("textbox"), property="value").partition("\n")[2]
    agent.batch(
        ("fill", {"selector": agent.ref("textbox"), "value": text.lower()}), ("send_keys", {"keys": "Control+S"})
    )
    return lambda: file.read_text() == LINES.lower()


@task("jupyter")
def run_a_cell_and_read_its_output(agent, app):
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "source": "", "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    open_file(agent, app, "sums.ipynb", json.dumps(notebook))
    code = "for n in [6]:\n    open('ran.txt', 'w').write(str(n * 7))\nprint('Sum', 1234 + 4321)"
    answer = agent.batch(
        ("wait", {"text": "Idle"}),
        ("fill", {"selector": agent.ref("textbox"), "value": code}),
        ("send_keys", {"keys": "Control+Enter", "observe": True}),
    )
    if "Sum 5555" not in answer:
        answer = agent.batch(("wait", {"text": "Sum 5"}), ("snapshot", {"diff": True}))
    return lambda: (app.folder / "ran.txt").read_text() == "42" and "Sum 5555" in answer


def save_settings(agent, app, values):
    (app.folder / "saved.json").unlink(missing_ok=True)
    agent.batch(
        ("navigate", {"url": app.url}),
        *(("wait", {"selector": f"label={name} >>nth=0"}) for name in ("Name", "Threshold", "Notes", "Agree", "Tags")),
        ("snapshot", {"interactive": True}),
    )
    agent("fill_form", fields=agent.fields(values), submit=agent.ref('button "Save"'), observe=True)
    return lambda **wanted: wanted.items() <= json.loads((app.folder / "saved.json").read_text()).items()


@task("streamlit")
def fill_a_form_with_a_slider(agent, app):
    values = {'textbox "Name': "Ada", "slider": 65, "spinbutton": 7, 'textbox "Notes': "a\n  b", "checkbox": True}
    holds = save_settings(agent, app, values)
    return lambda: holds(name="Ada", threshold=65, count=7, notes="a\n  b", agree=True)


@task("streamlit")
def pick_option_900_and_two_tags(agent, app):
    holds = save_settings(agent, app, {'combobox "City': "City 900", 'combobox "Tags': ["red", "blue"]})
    return lambda: holds(city="City 900", tags=["red", "blue"])


def rows(app, query):
    with contextlib.closing(sqlite3.connect(app.folder / "admin.db")) as database:
        return database.execute(query).fetchall()


def log_in(agent, app, path):
    agent.open(f"{app.url}/admin/{path}", "label=Password")
    fields = agent.fields({'textbox "Username': "root", 'textbox "Password': "bench-Pass-41"})
    return agent("fill_form", fields=fields, submit=agent.ref('button "Log in'), observe=True)


@task("django")
def change_a_user(agent, app):
    log_in(agent, app, "auth/user/5/change/")
    fields = agent.fields({'textbox "First name': "Åse", 'textbox "Email': "a@example.com", 'checkbox "Staff': True})
    agent("fill_form", fields=fields, submit=agent.ref('button "Save"'))
    return lambda: (
        rows(app, "select first_name, email, is_staff from auth_user where id = 5") == [("Åse", "a@example.com", 1)]
    )


@task("django")
def add_a_group_with_a_permission(agent, app):
    log_in(agent, app, "auth/group/add/")
    permission = "Authentication and Authorization | user | Can view user"
    agent.batch(
        ("fill_form", {"fields": agent.fields({'textbox "Name': "Readers", 'listbox "Available': [permission]})}),
        ("click", {"selector": agent.ref('button "Choose selected')}),
        ("click", {"selector": agent.ref('button "Save"')}),
    )
    joined = "auth_group g, auth_group_permissions, auth_permission p where group_id = g.id and permission_id = p.id"
    return lambda: rows(app, f"select g.name, codename from {joined}") == [("Readers", "view_user")]
